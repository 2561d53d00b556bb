title: Why do gradients vanish, and does an LSTM cure it?
summary: Gates help only as far as they are open.
part: Learning and remembering
steps:
  - start:
      request: {texts: [the quick brown fox], model: {units: 16, embed_dim: 8}}
      view: {tool: vanishing}
      options: {bias: 1, steps: 10}
    show: []
    say: |
      On its way back, a [gradient](?) is multiplied by something at every [step](?). If that something is below
      one, it shrinks each time.

      The [chart](#investigate) follows one gradient back through an untrained RNN, [GRU](?) and [LSTM](?). Its
      axis is logarithmic, so a straight line is a steady decay.
    predict:
      question: A hundred steps back, which of the three still has a useful gradient?
      options: [All of them, The GRU and the LSTM, None of them]
      answer: 3
    try: Move [Steps](#option/steps) to 100.
    do: {options: {steps: 100}}
    free: [option/scale, option/bias]
    claim: now.reply.curves | map(attribute="lengths") | map("last") | max < 0.001
    reveal: |
      {% for curve in now.reply.curves %}
      - {{ curve.cell | upper }}, in {{ curve.state | upper }}: {{ curve.lengths[-1] | digits(2) }}
      {%- endfor %}

      All of them fade. An untrained LSTM is no cure: its [forget gate](?) lets through only a part at each step.

  - say: |
      The difference is that a [gate](?) can **learn** to stay open. You can do by hand what training would have to
      find, by raising the gate's [bias](?).
    predict:
      question: Which cells gain from that?
      options: [All three, The GRU and the LSTM]
      answer: 2
    try: Move [Forget and update bias](#option/bias) to 5.
    do: {options: {bias: 5}}
    free: [option/steps, option/scale]
    claim: >-
      now.reply.curves[0].lengths == before.reply.curves[0].lengths
      and now.reply.curves[1].lengths[-1] > 10 * before.reply.curves[1].lengths[-1]
      and now.reply.curves[-1].lengths[-1] > 10 * before.reply.curves[-1].lengths[-1]
    reveal: |
      {% for curve in now.reply.curves %}
      - {{ curve.cell | upper }}, in {{ curve.state | upper }}: {{ curve.lengths[-1] | digits(2) }}
      {%- endfor %}

      An open gate copies the memory forward, and so copies the gradient back. The plain RNN has no gate to open.
      To see what that is worth in training, race the three on the [Train page](train).

  - start: {options: {bias: 1, steps: 50}}
    say: |
      The plain RNN's only handle is the size of Wh.
    predict:
      question: With Wh three times as large, its gradient…
      options: [stays level, grows with distance]
      answer: 2
    try: Move [Scale of Wh](#option/scale) to ×3.
    do: {options: {scale: 3}}
    free: [option/steps, option/bias]
    claim: now.reply.curves[0].lengths[-1] > 10
    reveal: |
      {% set lengths = now.reply.curves[0].lengths %}
      It explodes, to {{ lengths[-1] | digits(2) }} after {{ lengths | length - 1 }} steps. One step of training
      with such a gradient would wreck the weights.

  - say: |
      The usual defence is clipping: if the whole gradient is longer than a limit, it is scaled down.
    predict:
      question: What does clipping do to the RNN's curve?
      options: [It flattens it, It lowers it and keeps its slope]
      answer: 2
    try: Move [Clip](#option/clip) to 1.
    do: {options: {clip: 1}}
    free: [option/steps, option/scale, option/bias]
    claim: >-
      now.reply.curves[0].clipped_by < 1
      and gap(now.reply.curves[0].lengths[-1] / before.reply.curves[0].lengths[-1], now.reply.curves[0].clipped_by) < 1e-6
    reveal: |
      Every point of that curve is multiplied by the same {{ now.reply.curves[0].clipped_by | digits(2) }}.
      Clipping makes an explosion harmless. It does nothing for a gradient that has vanished.
