title: Are zeros harmless?
summary: Without a mask, padding changes the answer.
part: Using one without surprises
steps:
  - start:
      request:
        inputs: [[[1]]]
        model: {units: 1, mask: false}
        weights: {rnn0.W_x: [[1]], rnn0.W_h: [[0.5]], rnn0.b: [0.1]}
    show: [network, batch.max_len]
    say: |
      Here is the smallest network there is: **H = tanh(X + {{ now.weight("rnn0.W_h")[0][0] }}·H before +
      {{ now.weight("rnn0.b")[0] }})**. It reads the single number one, and arrives at
      [H₁](#values/rnn0.h/0,0) = {{ now.value("rnn0.h")[0][0][0] | digits(4) }}.
    predict:
      question: Two zeros of [padding](?) are added at the end. What is the last state?
      options: [The same, Smaller, Zero]
      answer: 2
    try: Set [max_len](#batch.max_len) to 3.
    do: {change: {batch.max_len: 3}}
    free: []
    claim: gap(before.final["rnn0.h"], 0.8005) < 0.0001 and gap(now.final["rnn0.h"], 0.3196) < 0.0001
    reveal: |
      It has faded to {{ now.final["rnn0.h"][0][0] | digits(4) }}. A zero input is still a [step](?): the state
      goes through Wh, the bias and tanh once more.

  - show: [network, batch.padding]
    say: |
      A common remedy is to put the zeros in front, where there is nothing yet to forget.
    predict:
      question: Does that give the unpadded result?
      options: [Exactly, Only nearly]
      answer: 2
    try: Set [Padding](#batch.padding) to “pre”.
    do: {change: {batch.padding: pre}}
    free: []
    claim: gap(now.final["rnn0.h"], 0.8257) < 0.0001 and now.value("rnn0.h")[0][1][0] > 0
    reveal: |
      It gives {{ now.final["rnn0.h"][0][0] | digits(4) }}. The [bias](?) had already warmed
      [the state](#values/rnn0.h/0,1) to {{ now.value("rnn0.h")[0][1][0] }}. With words it is worse, since in
      Keras the padding's own vector starts out random, and not as zeros.

  - show: [network, batch.padding, model.mask]
    say: |
      The real remedy is a [mask](?): `mask_zero=True` in Keras, or a packed sequence in PyTorch.
    predict:
      question: With a mask, does it matter where the zeros go?
      options: ["Yes", "No"]
      answer: 2
    try: Switch on [Mask the padding](#model.mask).
    do: {change: {model.mask: null}}
    free: [batch.padding]
    claim: >-
      gap(now.final["rnn0.h"], 0.8005) < 0.0001
      and now.but({"batch.padding": "pre"}).final == now.but({"batch.padding": "post"}).final == now.but({"batch.max_len": 1}).final
    reveal: |
      It ends at {{ now.final["rnn0.h"][0][0] | digits(4) }}, as it did with no zeros at all. Switch [Padding](#batch.padding),
      and it stays there. A masked step hands the state on untouched.
