title: Cell state or hidden state?
summary: A trained counter shows why an LSTM has both.
part: Learning and remembering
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
    done: now.tokens[row][:12] == ["a"] * 12
    free: [row]
    claim: largest(now.value("rnn0.c")[row]) > 5 and largest(now.value("rnn0.h")[row]) <= 1
    reveal: |
      [C](#values/rnn0.c/{{ row }}) reaches a size of {{ largest(now.value("rnn0.c")[row]) }}, since each step just adds to it. H never passes
      {{ largest(now.value("rnn0.h")[row]) }}, because it is C squeezed through tanh and the output gate. C is the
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
    free: []
    claim: largest(now.value("rnn0.c")) <= 1 and now.predictions[0][7] != before.predictions[0][7]
    reveal: |
      C now reaches only {{ largest(now.value("rnn0.c")) }}. After six a's and two b's, the model said
      “{{ before.predictions[0][7] }}” before, and now says “{{ now.predictions[0][7] }}”. The count is gone.

  - start: {model: counter_gru, change: {texts: [aaaaaaaaaaaaaaaaaaaa]}}
    say: |
      Here is a [GRU](?), trained on the same short runs as the LSTM. It has no C. Its one state is always a blend of
      numbers between −1 and 1.
    predict:
      question: After twenty a's, the LSTM gives up the lead at the twentieth b. When does the GRU?
      options: [At the twentieth too, Earlier]
      answer: 2
    try: After the twenty a's in the [text](#sentences), add at least twenty b's.
    do: {change: {texts: [aaaaaaaaaaaaaaaaaaaabbbbbbbbbbbbbbbbbbbb]}}
    done: now.tokens[row][:40] == ["a"] * 20 + ["b"] * 20
    free: [row]
    claim: >-
      now.but({"model.id": "counter"}).predictions[row][:40].count("a") == 39
      and 20 <= now.predictions[row][:40].count("a") < 37
    reveal: |
      {% set ahead = now.predictions[row][:40].count("a") %}
      It stops saying “a” at [b number {{ ahead - 19 }}](#values/rnn0.h/{{ row }},{{ ahead }}). The GRU counts in tiny
      steps of H, and after twenty of them its state has run out of room.
