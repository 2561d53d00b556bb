title: What does the layer return?
summary: return_sequences and return_state, outlined in the picture.
part: Using one without surprises
tour: true
steps:
  - start:
      request: {texts: [birds eat seeds], model: {cell: lstm, units: 2, outputs: 2}}
      view: {tool: returns}
    show: [network]
    say: |
      This is an [LSTM](?): a [cell](?) that carries a second memory, C, beside its [state](?) H.

      It works out a state for every word, but unless you ask for more, Keras hands you only the last H: an array of
      sentences × units. What comes back is outlined in the [diagram](#network).
    predict:
      question: What does `return_sequences=True` change?
      options: [What is computed, Only what is handed back]
      answer: 2
    try: Switch on [return_sequences](#option/sequences).
    do: {options: {sequences: true}}
    free: [option/state]
    claim: now.reply.keras[0].shape == now.shape("rnn0.h") != before.reply.keras[0].shape
    reveal: |
      No number in the diagram moved. The outline now takes in H at every step:
      {{ now.reply.keras[0].shape | by }}. You need that to label each word, or
      to put another recurrent layer on top.

  - start: {options: {sequences: false}}
    say: |
      The other switch has a name that misleads many people.
    predict:
      question: What does `return_state=True` add?
      options: [The weights Wh, The state at every step, The last H and the last C]
      answer: 3
    try: Switch on [return_state](#option/state).
    do: {options: {state: true}}
    free: []
    claim: now.reply.keras | map(attribute="shape") | list == [[1, 2]] * 3 and gap(now.final["rnn0.h"][0], now.value("rnn0.h")[0][2]) < 1e-6
    reveal: |
      {{ now.reply.keras | length }} arrays come back, and no weights. The output is
      {{ now.final["rnn0.h"][0] }}. Then comes [the last H](#values/rnn0.h/0,2), which is those very numbers
      again, and [the last C](#values/rnn0.c/0,2), {{ now.final["rnn0.c"][0] }}.

  - say: |
      That leaves one of the four settings.
    predict:
      question: With both switches on, do you get C at every step?
      options: ["Yes", "No, only the last C"]
      answer: 2
    try: Switch on [return_sequences](#option/sequences) as well.
    do: {options: {sequences: true, state: true}}
    free: []
    claim: now.reply.keras[2].shape == [1, 2] and now.reply.pytorch | length == now.reply.keras | length == 3
    reveal: |
      {% for array in now.reply.keras %}
      - {{ array.name }}: {{ array.shape | by }}
      {%- endfor %}

      The earlier Cs never leave the layer. PyTorch has no switches, and always returns these three.
