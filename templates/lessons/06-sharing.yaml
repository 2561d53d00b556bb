title: Why share the weights?
summary: One set of weights reads a sentence of any length.
part: What a recurrent layer does
tour: true
steps:
  - start:
      request:
        texts:
          - >-
            the ferry left at dawn and crossed the grey bay while the gulls kept pace above it and the town grew
            small behind us until only the church and the crane were left and then those too went under the mist so
            we turned our collars up and looked ahead for land
        batch: {max_len: 3}
        model: {outputs: 2}
    show: [network, batch.max_len]
    say: |
      Follow the dotted lines in the [diagram](#network). Every [step](?) leads back to the same
      [WhX](#weights/rnn0.W_x), [Wh](#weights/rnn0.W_h) and [WhY](#weights/head.W), and the same two biases.

      One could give each step a set of its own instead.
    predict:
      question: How many matrices would fifty steps need then?
      options: [3, 50, 150]
      answer: 3
    try: Set [max_len](#batch.max_len) to 50.
    do: {change: {batch.max_len: 50}}
    free: []
    claim: now.shape("x")[1] == 50 and now.parameters == before.parameters
    reveal: |
      {% set steps, shared = now.shape("x")[1], now.parameters - size(now.weight("embedding")) %}
      Unshared, it would take {{ 3 * steps }} matrices and {{ 2 * steps }} biases: {{ shared * steps }}
      [parameters](?), where this network has {{ shared }}. (The rest of its {{ now.parameters }} are the words' vectors.) And whatever it learned about
      “the” at one position, it would have to learn again at every other.

  - say: |
      An unshared network would also have a last step, with nothing after it.
    predict:
      question: What does **this** network need, to read one word more?
      options: [New weights, More training, Nothing]
      answer: 3
    try: Set [max_len](#batch.max_len) to 51.
    do: {change: {batch.max_len: 51}}
    free: []
    claim: now.parameters == before.parameters and now.mask[0][50]
    reveal: |
      It read “{{ now.tokens[0][-1] }}” as [word {{ now.shape("x")[1] }}](#values/x/0,50), with the same {{ now.parameters }}
      parameters. The cell does not know which step it is at, so no step is too far.
