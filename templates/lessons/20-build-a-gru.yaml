title: Are gates magic? Build a GRU
summary: Three small changes turn a plain RNN into a GRU.
part: Other cells
steps:
  - start:
      request:
        texts: [the quick brown fox]
        model: {units: 16, embed_dim: 8, equations: "h = tanh(x @ W + h_prev @ U)"}
      view: {tool: vanishing, editing: true}
      options: {steps: 30, bias: 3}
    show: [equations]
    say: |
      The [equation](#equations) below is a whole plain RNN. `x @ W` is the word times a matrix, and `h_prev` is the
      [state](?) of the step before. The [chart](#investigate) shows how far back a [gradient](?) gets in it, beside
      the three classic cells.

      This cell replaces all of its state at every step. Let it keep most of it instead.
    predict:
      question: If each step keeps nine tenths of the old state, the gradient…
      options: [fades as before, reaches much further back]
      answer: 2
    try: Change the line's `h =` to `n =`, and add the line `h = 0.9 * h_prev + 0.1 * n`.
    do:
      change:
        model.equations: |-
          n = tanh(x @ W + h_prev @ U)
          h = 0.9 * h_prev + 0.1 * n
    done: &same_cell now.parameters == after.parameters and gap(now.value("rnn0.h"), after.value("rnn0.h")) < 1e-5
    free: [option/steps]
    claim: now.reply.curves[-1].lengths[-1] > 10 * before.reply.curves[-1].lengths[-1]
    reveal: |
      {% set lengths = now.reply.curves[-1].lengths %}
      After {{ lengths | length - 1 }} steps, {{ lengths[-1] | digits(2) }} of it is left. With the first equation it
      was {{ before.reply.curves[-1].lengths[-1] | digits(2) }}. What is copied forward also carries the gradient back,
      past the matrix and the tanh.

  - say: |
      A fixed 0.9 treats every word alike. A [gate](?) is that same number, computed afresh at each step from the word
      and the state. A sigmoid holds it between 0 and 1.
    predict:
      question: The gate's bias is 3 here, and sigmoid(3) is 0.95. The gradient then…
      options: [fades as in the plain RNN, still reaches far]
      answer: 2
    try: Add `z = sigmoid(x @ Wz + h_prev @ Uz + bz)` at the top, and make the last line `h = z * h_prev + (1 - z) * n`.
    do:
      change:
        model.equations: |-
          z = sigmoid(x @ Wz + h_prev @ Uz + bz)
          n = tanh(x @ W + h_prev @ U)
          h = z * h_prev + (1 - z) * n
    done: *same_cell
    free: [option/steps]
    claim: now.reply.curves[-1].lengths[-1] > 10 * now.reply.curves[0].lengths[-1]
    reveal: |
      Your cell keeps {{ now.reply.curves[-1].lengths[-1] | digits(2) }}, and the plain RNN
      {{ now.reply.curves[0].lengths[-1] | digits(2) }}. This is the GRU's update gate. Training can now choose, for
      each word and each unit, how much to keep.

  - say: |
      One line is missing. The reset gate lets the candidate `n` ignore the old state, as at the start of a new clause.
    predict:
      question: Does the reset gate change the gradient's reach as much as the update gate did?
      options: ["Yes", "No"]
      answer: 2
    try: Add `r = sigmoid(x @ Wr + h_prev @ Ur + br)` at the top, and in the line for `n` write `r * (h_prev @ U)`.
    do:
      change:
        model.equations: |-
          r = sigmoid(x @ Wr + h_prev @ Ur + br)
          z = sigmoid(x @ Wz + h_prev @ Uz + bz)
          n = tanh(x @ W + r * (h_prev @ U))
          h = z * h_prev + (1 - z) * n
    done: *same_cell
    free: [option/steps]
    claim: >-
      0.3 < now.reply.curves[-1].lengths[-1] / before.reply.curves[-1].lengths[-1] < 3
      and 0.3 < now.reply.curves[-1].lengths[-1] / (now.reply.curves | selectattr("cell", "eq", "gru") | first).lengths[-1] < 3
    reveal: |
      It ends at {{ now.reply.curves[-1].lengths[-1] | digits(2) }}, near the built-in GRU's
      {{ (now.reply.curves | selectattr("cell", "eq", "gru") | first).lengths[-1] | digits(2) }}. You have written a
      [GRU](?). The built-in one differs only in its random weights, and in having a few more biases.

  - say: |
      So a gate is no magic, only a share that is kept. See what happens when that share starts at a half.
    predict:
      question: With a bias of 0, your GRU's gradient…
      options: [still reaches far, fades]
      answer: 2
    try: Move [Forget and update bias](#option/bias) to 0.
    do: {options: {bias: 0}}
    free: [option/steps]
    claim: now.reply.curves[-1].lengths[-1] < before.reply.curves[-1].lengths[-1] / 100
    reveal: |
      Only {{ now.reply.curves[-1].lengths[-1] | digits(2) }} is left. The equations make a long memory possible, and
      the weights decide whether there is one. **Train it**, above the equations, lets your cell learn them.
