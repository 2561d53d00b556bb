title: Why do Keras and PyTorch disagree?
summary: Counts, gate orders, and an axis that fails in silence.
part: Using one without surprises
steps:
  - start:
      request: {texts: [one two], model: {cell: lstm}}
      view: {tool: summary}
      options: {names: keras, units: 256, features: 4096}
    show: []
    say: |
      The [summary](#investigate) describes a large [LSTM](?). Keras counts the [parameters](?) of its recurrent
      layer as four [gates](?)' worth of matrices and biases.
    predict:
      question: How many does PyTorch count in the same layer?
      options: [The same, A few more, Twice as many]
      answer: 2
    try: Switch [the names](#option/names) to PyTorch.
    do: {options: {names: pytorch}}
    free: [option/units, option/features]
    claim: >-
      now.reply.pytorch.layers[1].parameters - now.reply.keras.layers[1].parameters
      == 4 * now.reply.keras.layers[1].output_shape[-1]
      and now.reply.pytorch.layers[1].parameters < 1.1 * now.reply.keras.layers[1].parameters
    reveal: |
      {% set counted, in_keras = now.reply.pytorch.layers[1].parameters, before.reply.keras.layers[1].parameters %}
      {{ counted }}, which is {{ counted - in_keras }} more than Keras's {{ in_keras }}. PyTorch keeps two biases, and only
      ever adds them. To port them, add them yourself, and transpose each matrix.

  - start:
      change: {model: {cell: gru, bidirectional: true, units: 32, embed_dim: 16}}
      options: {names: keras, units: null, features: null}
    say: |
      Keras does not even agree with itself. For this two-way [GRU](?), older tutorials print fewer parameters
      than today's Keras does.
    predict:
      question: What did the older GRU lack?
      options: [A gate, A second bias]
      answer: 2
    try: Switch [reset_after](#option/resetAfter) off.
    do: {options: {resetAfter: false}}
    free: [option/units, option/features]
    claim: >-
      before.reply.keras.layers[1].parameters - now.reply.keras.layers[1].parameters
      == 3 * now.reply.keras.layers[1].output_shape[-1]
      and now.reply.keras.layers[1].weights[0].bands[:2] == before.reply.pytorch.layers[1].weights[0].bands[1::-1]
    reveal: |
      {% set layer = now.reply.keras.layers[1] %}
      With one bias it has {{ layer.parameters }} parameters, where it had {{ before.reply.keras.layers[1].parameters }}. It is
      another equation too, so such weights cannot move to PyTorch.

      Mind the coloured bands in each matrix as well, one for each gate. Keras stacks a GRU's gates as
      {{ layer.weights[0].bands | join(", ") }}, and PyTorch has the first two the other way round. A plain copy has the right
      shape, and the wrong meaning.

  - start:
      request: {inputs: [[[1], [2], [3]], [[-1], [-2], [-3]]], model: {units: 2}}
    show: [batch, state]
    say: |
      This [batch](#batch) is meant as two sequences of three steps. PyTorch expects **time** on the first axis, unless
      you say `batch_first=True`.
    predict:
      question: You forget to say so. What happens?
      options: [An error about shapes, "Wrong numbers, and no error"]
      answer: 2
    try: Press the button below, to read the same array as PyTorch then would.
    do: {change: {inputs: [[[1], [-1]], [[2], [-2]], [[3], [-3]]]}}
    free: [row, wholeBatch]
    claim: now.shape("x") == [3, 2, 1] and gap(now.value("rnn0.h")[1][0], start.value("rnn0.h")[0][1]) > 0.001
    reveal: |
      It runs happily, on {{ now.shape("x")[0] }} sequences of {{ now.shape("x")[1] }} steps. The selected one is
      {{ column(now.value("x")[row], 0) }}: the state now flows from one of your examples into the next, and never
      along any of them. The output even has the shape that you expected.
