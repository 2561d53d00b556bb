title: What is the last output of two directions?
summary: The last step and the final states are not the same thing.
part: Using one without surprises
steps:
  - start:
      request:
        inputs: [[[0], [0], [1], [1]]]
        model: {units: 1, activation: relu, bidirectional: true, readout: last_step}
        weights: {rnn0.W_x: [[1]], rnn0.W_h: [[1]], rnn0_back.W_x: [[1]], rnn0_back.W_h: [[1]]}
    show: [network, model.readout]
    say: |
      Both directions here simply add up what they have read, and the input is
      {{ column(now.value("x")[0], 0) }}. [One row](#values/rnn0.h) reads from the left, and
      [the other](#values/rnn0_back.h) from the right.

      PyTorch code often sums up a sentence with `output[:, -1]`, the last column.
    predict:
      question: In that column, how much of the input has the backward direction read?
      options: [All of it, One number]
      answer: 2
    try: Set [Read out](#model.readout) to “final state”.
    do: {change: {model.readout: final}}
    free: []
    claim: before.value("readout") == [[2, 1]] and now.value("readout") == [[2, 2]]
    reveal: |
      The last column gave {{ before.value("readout")[0] }}, and the final states are {{ now.value("readout")[0] }}.
      The backward direction **starts**
      [in the last column](#values/rnn0_back.h/0,3), and finishes [in the first](#values/rnn0_back.h/0,0). Take
      `h_n`, or half of your model has read one word.

  - start:
      request: {texts: [fish like rivers], model: {units: 2, outputs: 2}}
      view: {tool: returns}
      options: {framework: pytorch}
    show: [network, model.layers]
    say: |
      A stack has a trap of the same kind. The outlines show PyTorch's `output` and `h_n`.
    predict:
      question: With three layers, which of the two grows?
      options: ["`output`", "`h_n`", Both]
      answer: 2
    try: Set [Layers](#model.layers) to 3.
    do: {change: {model.layers: 3}}
    free: []
    claim: now.reply.pytorch[0].shape == before.reply.pytorch[0].shape and now.reply.pytorch[1].shape[0] == 3
    reveal: |
      {% set output, h_n = now.reply.pytorch %}
      `output` is still {{ output.shape | by }}: the top layer at every step. `h_n` is {{ h_n.shape | by }}: every
      layer at its last step. They share one corner, and `h_n[0]` is the **bottom** layer.
