title: Cell state or hidden state?
summary: A trained counter shows why an LSTM has both.
steps:
  - start: {model: counter, change: {texts: [aaabbb]}}
    show: [sentences, state]
    say: |
      This small [LSTM](?) was trained to say whether a or b has come more often, so it has to count. It has two
      memories: the hidden [state](?) [H](#values/rnn0.h), and the [cell state](?) [C](#values/rnn0.c).
    predict:
      question: Which of them can hold a count of twelve?
      options: [H, C, Both]
      answer: 2
    try: Make the [text](#sentences) begin with at least twelve a's.
    do: {change: {texts: [aaaaaaaaaaaabbb]}}
    done: now.tokens[0][:12] == ["a"] * 12
    claim: largest(now.value("rnn0.c")) > 5 and largest(now.value("rnn0.h")) <= 1
    reveal: |
      C climbs to {{ largest(now.value("rnn0.c")) }}, since each step just adds to it. H never passes
      {{ largest(now.value("rnn0.h")) }}, because it is C squeezed through tanh and the output gate. C is the
      notebook, and H is what the cell says aloud.

  - start: {change: {texts: [aaaaaabbbbbbbb]}, view: {tool: what-if}}
    say: |
      At each step, C is first multiplied by the [forget gate](?), [f](#values/rnn0.f). Training has left that
      gate almost fully open.
    predict:
      question: With the forget gate shut, what can the network still know?
      options: [The whole count, Little but the current letter]
      answer: 2
    try: Beside “Hold the forget gate”, press **shut**.
    do: {edit: {tensor: rnn0.f, value: 0}}
    claim: largest(now.value("rnn0.c")) <= 1 and now.predictions != start.predictions
    reveal: |
      C now reaches only {{ largest(now.value("rnn0.c")) }}. After six a's and two b's, the model said
      “{{ start.predictions[0][7] }}” before, and now says “{{ now.predictions[0][7] }}”. The count is gone.

  - start: {change: {edits: null}, view: {tool: ""}}
    show: [trained, sentences, state]
    say: |
      A [GRU](?) has no C. Its one state is always a blend of numbers between −1 and 1. One was trained on the
      same short runs as the LSTM.
    predict:
      question: After twenty a's, how many b's until each says that they are even?
      options: [Twenty for both, Twenty for the LSTM and fewer for the GRU]
      answer: 2
    try: Open **GRU counter** among the [trained models](#trained).
    do: {model: counter_gru}
    claim: >-
      start.but({"texts":["a"*20+"b"*20]}).predictions[0].count("a") == 39
      and now.but({"texts":["a"*20+"b"*20]}).predictions[0].count("a") < 37
    reveal: |
      {% set long = {"texts": ["a" * 20 + "b" * 25]} %}
      On short runs the GRU is right too, in tiny steps of [H](#values/rnn0.h). But after twenty a's it gives up
      the lead at b number {{ now.but(long).predictions[0].count("a") - 19 }}, and the LSTM at number
      {{ start.but(long).predictions[0].count("a") - 19 }}. The GRU's state has run out of room. Type a long run, and see.
