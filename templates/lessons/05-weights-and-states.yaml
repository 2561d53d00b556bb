title: What changes while it reads, and what is saved?
summary: States belong to a sentence. Weights belong to the model.
part: What a recurrent layer does
tour: true
steps:
  - start:
      request: {texts: [rain wets], model: {outputs: 2, vocab_size: 40}}
    show: [sentences, network]
    say: |
      The [diagram](#network) has two kinds of numbers: the [weights](?) on the left, such as
      [Wh](#weights/rnn0.W_h), and the [states](?) along the middle, [H](#values/rnn0.h). People say that a
      network “learns from each word”. Does it?
    predict:
      question: What is different after it has read one more word?
      options: [The weights, The state, Both]
      answer: 2
    try: Add a word to the end of the [sentence](#sentences).
    do: {change: {texts: [rain wets grass]}}
    done: now.tokens[0][:2] == ["rain", "wets"] and now.mask[0] | sum > 2
    free: []
    claim: >-
      now.weight("rnn0.W_h") == before.weight("rnn0.W_h") and now.weight("rnn0.W_x") == before.weight("rnn0.W_x")
      and now.final["rnn0.h"][0] != before.final["rnn0.h"][0]
    reveal: |
      {% set last = now.mask[0] | sum - 1 %}
      [The last state](#values/rnn0.h/0,{{ last }}) went from {{ before.final["rnn0.h"][0] | digits(2) }} to
      {{ now.value("rnn0.h")[0][last] | digits(2) }}. [Wh](#weights/rnn0.W_h) did not move at all. Reading is remembering,
      and not learning.

  - start:
      request: {texts: [rain wets grass]}
      view: {tool: descent}
    show: [network]
    say: |
      Learning is a separate act. Here each step tries to guess the next word, and the [loss](?) says how badly
      it does. An optimizer then moves every weight a little, in the direction that lowers the loss.
    predict:
      question: After one step of training, does the sentence still start from the same H₀?
      options: ["Yes", "No, H₀ has learned too"]
      answer: 1
    try: Press **Take one step**.
    do: {edit: {steps: 1, learning_rate: 0.05}}
    done: now.weight("rnn0.W_h") != before.weight("rnn0.W_h")
    free: [option/rate, option/clip]
    claim: largest(now.value("rnn0.h0")) == 0 and now.loss is not none
    reveal: |
      Now [Wh](#weights/rnn0.W_h) has moved, by up to {{ gap(now.weight("rnn0.W_h"), before.weight("rnn0.W_h")) }},
      and the loss went from {{ before.loss }} to {{ now.loss }}. But [H₀](#values/rnn0.h0) is still
      {{ now.value("rnn0.h0")[0] }}. The optimizer touches only weights; the states are then worked out afresh.

  - start: {view: {tool: summary}, change: {edits: null}}
    show: [trained]
    say: |
      The Sentiment model has read thousands of reviews, and was saved to a file.
    predict:
      question: Is there a state H in that file?
      options: ["Yes, the last one", "No"]
      answer: 2
    try: Open **Sentiment** in the [gallery](#trained).
    do: {model: sentiment, view: {tool: summary}}
    free: [row]
    claim: now.reply.page.parameters == now.parameters and largest(now.value("rnn0.h0")) == 0
    reveal: |
      The [list](#investigate) is all that the file holds: {{ now.reply.page.parameters }} numbers, in an embedding,
      matrices and biases. No H is among them. Every new sentence starts from zeros.
