title: Why do Keras and PyTorch disagree?
summary: Counts, gate orders, and an axis that fails in silence.
steps:
  - start:
      request: {texts: [one two], model: {cell: lstm}}
      view: {tool: summary}
      options: {names: keras, units: 256, features: 4096}
    show: []
    say: |
      {% set big = now.but({"model.units": 256, "model.embed_dim": 4096}).ask("summary") %}
      The [summary](#investigate) describes an [LSTM](?) of 256 [units](?) on 4,096 inputs. Keras counts
      {{ big.keras.layers[1].parameters }} [parameters](?) in it: four [gates](?)' worth of matrices and biases.
    predict:
      question: How many does PyTorch count in the same layer?
      options: [The same, A few more, Twice as many]
      answer: 2
    try: Switch [the names](#option/names) to PyTorch.
    do: {options: {names: pytorch}}
    claim: now.but({"model.units":256,"model.embed_dim":4096}).ask("summary").keras.layers[1].parameters == 4457472
    reveal: |
      {% set big = now.but({"model.units": 256, "model.embed_dim": 4096}).ask("summary") %}
      {{ big.pytorch.layers[1].parameters }}, which is
      {{ big.pytorch.layers[1].parameters - big.keras.layers[1].parameters }} more. PyTorch keeps two biases, and only
      ever adds them. To port them, add them yourself, and transpose each matrix.

  - start:
      change: {model: {cell: gru, bidirectional: true, units: 32, embed_dim: 16}}
      options: {names: keras, units: null, features: null}
    say: |
      Keras does not even agree with itself. This two-way [GRU](?) has
      {{ now.ask("summary").keras.layers[1].parameters }} parameters, but older tutorials print another number.
    predict:
      question: What did the older GRU lack?
      options: [A gate, A second bias]
      answer: 2
    try: Switch [reset_after](#option/resetAfter) off.
    do: {options: {resetAfter: false}}
    claim: now.ask("summary").keras.layers[1].parameters == 9600 and now.ask("summary", reset_after=false).keras.layers[1].parameters == 9408
    reveal: |
      {% set listing = now.ask("summary") %}
      With one bias it has {{ now.ask("summary", reset_after=false).keras.layers[1].parameters }}. It is another
      equation too, so such weights cannot move to PyTorch.

      Mind the coloured bands in each matrix as well, one for each gate. Keras stacks a GRU's gates as {{ listing.keras.layers[1].weights[0].bands | join(", ") }},
      and PyTorch as {{ listing.pytorch.layers[1].weights[0].bands | join(", ") }}. A plain copy has the right shape,
      and the wrong meaning.

  - start:
      request: {inputs: [[[1], [2], [3]], [[-1], [-2], [-3]]], model: {units: 2}}
    show: [batch, state]
    say: |
      This [batch](#batch) has two sequences of three steps. PyTorch expects **time** on the first axis, unless
      you say `batch_first=True`.
    predict:
      question: You forget to say so. What happens?
      options: [An error about shapes, "Wrong numbers, and no error"]
      answer: 2
    try: Press the button below, to read the same array as PyTorch then would.
    do: {change: {inputs: [[[1], [-1]], [[2], [-2]], [[3], [-3]]]}}
    claim: now.shape("x") == [3, 2, 1] and gap(now.value("rnn0.h")[1][0], start.value("rnn0.h")[0][1]) > 0.001
    reveal: |
      It runs happily, on {{ now.shape("x")[0] }} sequences of {{ now.shape("x")[1] }} steps. The first is
      {{ column(now.value("x")[0], 0) }}: the state now flows from one of your examples into the next, and never
      along any of them. The output even has the shape that you expected.
