title: What does the 256 in LSTM(256) count?
summary: Units are not time steps.
tour: true
steps:
  - start:
      request:
        texts: [the quick brown fox jumps over the lazy dog]
        batch: {max_len: 3}
        model: {outputs: 2}
    show: [network, state, model.units]
    say: |
      The number that you give a recurrent layer is its count of [units](?). It is easy to read it as the
      number of words.

      The [heatmap](#state) shows the [state](?) H after each word.
    predict:
      question: What does the heatmap gain when there are more units?
      options: [Columns, Rows]
      answer: 2
    try: Set [Units](#model.units) to 8.
    do: {change: {model.units: 8}}
    done: now.shape("rnn0.h")[2] > 4
    claim: now.shape("rnn0.h")[1] == 3
    reveal: |
      Rows. There are still {{ now.shape("rnn0.h")[1] }} [steps](?), but [each state](#values/rnn0.h/0,0) is now
      {{ now.shape("rnn0.h")[2] }} numbers. Units are the width of the memory. The model grew from
      {{ start.parameters }} [parameters](?) to {{ now.parameters }}.

  - show: [network, state, batch.max_len]
    say: |
      The number of steps comes from the data. You never tell it to the layer.
    predict:
      question: With twice as many steps, how many parameters are there?
      options: [Twice as many, As many as now]
      answer: 2
    try: Set [max_len](#batch.max_len) to 6.
    do: {change: {batch.max_len: 6}}
    claim: now.parameters == start.parameters
    reveal: |
      The heatmap has {{ now.shape("rnn0.h")[1] }} words, and the model still has {{ now.parameters }}
      parameters. Steps cost time, and no weights.

  - start:
      change: {model.embed_dim: 100}
      view: {tool: summary}
    show: []
    say: |
      Now a real size, still with the plain RNN. Each word is {{ now.shape("x")[2] }} numbers. The [summary](#investigate) draws every
      matrix as a block.
    predict:
      question: With 256 units, what shape is Wh, which takes one state to the next?
      options: [256×100, 256×256, 256×6]
      answer: 2
    try: In the summary, set [Units](#option/units) to 256.
    do: {options: {units: 256}}
    claim: now.but({"model.units":256}).ask("summary").page.layers[1].parameters == 91392
    reveal: |
      {% set big = now.but({"model.units": 256}) %}
      Wh is {{ big.shape("rnn0.W_h") | by }}, WhX is {{ big.shape("rnn0.W_x") | reverse | list | by }}, and the
      bias has {{ big.shape("rnn0.b")[0] }} numbers: {{ big.ask("summary").page.layers[1].parameters }}
      parameters in the recurrent layer. An [LSTM](?) has four such sets, or
      {{ big.but({"model.cell": "lstm"}).ask("summary").page.layers[1].parameters }}.

      In both, the number means the same: the state is {{ big.shape("rnn0.h")[2] }} numbers long, however long the
      sentence is.
