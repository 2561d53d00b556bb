title: What crosses from one chunk to the next?
summary: stateful carries the state. Nothing carries the gradient.
part: Using one without surprises
steps:
  - start:
      request: {texts: [the tide comes in at noon], loss: {steps: [5]}}
    show: [network, gradient, loss.chunk]
    say: |
      A long text is trained on in chunks, since going back through all of it would take too much memory. This
      is truncated [BPTT](?).

      Only the last word has a [loss](?) here, and in an uncut text [its gradient](#gradients/rnn0.h) reaches every state.
    predict:
      question: The text is cut in the middle, and the state is carried over. What changes?
      options: [The states after the cut, The gradients before the cut, Both]
      answer: 2
    try: Set [Chunks of](#loss.chunk) to 3.
    do: {change: {loss.chunk: 3}}
    free: []
    claim: >-
      now.value("rnn0.h") == before.value("rnn0.h")
      and largest(now.gradient("rnn0.h")[0][:3]) == 0 < largest(before.gradient("rnn0.h")[0][2])
    reveal: |
      The [diagram](#network) marks the cut, and no state has moved. But the gradient
      [just before the cut](#gradients/rnn0.h/0,2) fell from a length of {{ length(before.gradient("rnn0.h")[0][2]) }} to exactly
      {{ length(now.gradient("rnn0.h")[0][2]) }}. The network can still use the first chunk. It gets no hint of
      what it should have kept from it.

  - show: [network, stateful]
    say: |
      Carrying the state is what Keras calls `stateful=True`. It is off unless you ask for it.
    predict:
      question: Without it, what does the second chunk know of the first?
      options: [A little, Nothing]
      answer: 2
    try: Switch [Stateful](#stateful) off.
    do: {change: {stateful: false}}
    free: []
    claim: gap(now.value("rnn0.h")[0][3:], now.but({"texts":["a b c in at noon"]}).value("rnn0.h")[0][3:]) < 1e-6
    reveal: |
      [The state after the cut](#values/rnn0.h/0,3) went from {{ before.value("rnn0.h")[0][3] | digits(2) }} to
      {{ now.value("rnn0.h")[0][3] | digits(2) }}. It starts again from zeros, as if the first chunk had been another sentence.
