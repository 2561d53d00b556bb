title: What does the 256 in LSTM(256) count?
summary: Units are not time steps.
part: What a recurrent layer does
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
    free: []
    claim: now.shape("rnn0.h")[1] == before.shape("rnn0.h")[1] and now.parameters > before.parameters
    reveal: |
      Rows. There are still {{ now.shape("rnn0.h")[1] }} [steps](?), but [each state](#values/rnn0.h/0,0) is now
      {{ now.shape("rnn0.h")[2] }} numbers. Units are the width of the memory. The model grew from
      {{ before.parameters }} [parameters](?) to {{ now.parameters }}.

  - show: [network, state, batch.max_len]
    say: |
      The number of steps comes from the data. You never tell it to the layer.
    predict:
      question: With twice as many steps, how many parameters are there?
      options: [Twice as many, As many as now]
      answer: 2
    try: Set [max_len](#batch.max_len) to 6.
    do: {change: {batch.max_len: 6}}
    free: []
    claim: now.shape("x")[1] == 2 * before.shape("x")[1] and now.parameters == before.parameters
    reveal: |
      The heatmap has {{ now.shape("rnn0.h")[1] }} words, and the model still has {{ now.parameters }}
      parameters. Steps cost time, and no weights.

  - start:
      change: {model.embed_dim: 100}
      view: {tool: summary}
    show: []
    say: |
      Now a real size, still with the plain RNN. The [summary](#investigate) draws every matrix as a block.
    predict:
      question: With 256 units, what shape is Wh, which takes one state to the next?
      options: [256×100, 256×256, 256×6]
      answer: 2
    try: In the summary, set [Units](#option/units) to 256.
    do: {options: {units: 256}}
    free: [option/features]
    claim: >-
      now.reply.page.layers[1].weights[1].shape == [256, 256]
      and now.but({"model.cell": "lstm"}).reply.page.layers[1].parameters == 4 * now.reply.page.layers[1].parameters
    reveal: |
      {% set layer = now.reply.page.layers[1] %}
      Wh is {{ layer.weights[1].shape | by }}, WhX is {{ layer.weights[0].shape | by }}, and the bias has
      {{ layer.weights[2].shape[0] }} numbers: {{ layer.parameters }} parameters in the recurrent layer. An [LSTM](?) has
      four such sets.

      In both, the number means the same: the state is {{ layer.output_shape[-1] }} numbers long, however long the
      sentence is.
