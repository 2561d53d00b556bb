title: dropout or recurrent_dropout?
summary: The real masks, on the edges where they act.
part: Using one without surprises
tour: true
steps:
  - start:
      request: {texts: [kids fly kites], model: {embed_dim: 4, outputs: 2}}
    show: [network, model.dropout]
    say: |
      [Dropout](?) sets some numbers to zero at random. A step has two arrows coming in, the word from below and
      the [state](?) from the left, so Keras has two settings. Plain `dropout` is the one for the word.
    predict:
      question: Are the same [features](?) dropped at every step of a sentence?
      options: [The same at every step, New ones at each step]
      answer: 1
    try: Set dropout [on the input](#model.dropout) to 0.5.
    do: {change: {model.dropout: 0.5}}
    free: []
    claim: >-
      zeros(now.value("rnn0.dropped_x")[0][0]) == zeros(now.value("rnn0.dropped_x")[0][1])
      == zeros(now.value("rnn0.dropped_x")[0][2]) != []
      and largest(now.value("rnn0.dropped_x")[0][0]) > 0
    reveal: |
      The same small mask sits on every arrow up from [X](#values/x). At each step it drops the same
      {{ zeros(now.value("rnn0.dropped_x")[0][0]) | length }} of the {{ now.shape("x")[2] }} features: those are its empty
      squares. What is kept is scaled up, to make up for the rest. This happens before WhX, and not after it.

  - start: {change: {model.dropout: null}}
    show: [network, model.recurrent_dropout]
    say: |
      `recurrent_dropout` acts on the other arrow.
    predict:
      question: Will the states H in the boxes have zeros in them?
      options: ["Yes", "No"]
      answer: 2
    try: Set [Recurrent](#model.recurrent_dropout) to 0.5.
    do: {change: {model.recurrent_dropout: 0.5}}
    free: []
    claim: zeros(now.value("rnn0.h")) == [] and zeros(now.value("rnn0.dropped_h")[0][1]) != []
    reveal: |
      [H₁](#values/rnn0.h/0,0) is whole: {{ now.value("rnn0.h")[0][0] | digits(2) }}. Only the copy that goes into Wh
      passes the mask on the arrow, which drops {{ zeros(now.value("rnn0.dropped_h")[0][1]) | length }} of its
      {{ now.shape("rnn0.h")[2] }} numbers. The output above still sees all of it.

      PyTorch's `dropout` is neither of these. It acts only between stacked layers.

  - show: [network, training]
    say: |
      Dropout is only an exercise, like practising with one eye shut.
    predict:
      question: What do the masks do once training is over?
      options: [They stay, They are gone]
      answer: 2
    try: Switch [Training](#training) off.
    do: {change: {training: false}}
    free: []
    claim: now.value("y") == now.but({"model.recurrent_dropout":none}).value("y") != before.value("y")
    reveal: |
      They are gone. [The last state](#values/rnn0.h/0,2) is {{ now.value("rnn0.h")[0][2] | digits(2) }}, exactly that of a
      network that never had dropout. In PyTorch, you ask for this with `model.eval()`.
