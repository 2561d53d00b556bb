title: What goes in, and what comes out?
summary: The five ways to wire the same cell, each with a trained model.
tour: true
steps:
  - start: {model: penguins}
    show: [trained, sentences, network]
    say: |
      **One to one.** This trained network takes a single [step](?). Four measurements of a penguin go in, and
      a species comes out: “{{ now.predictions[0] }}”.

      It starts from [H₀](#values/rnn0.h0) = {{ now.value("rnn0.h0")[0] }}, so Wh has nothing to multiply, and
      what is left is a [Dense layer](?). A recurrent network needs no second input. It just gets dull without one.
    predict:
      question: To say whether a review is good or bad, which outputs would you use?
      options: [One after each word, One after the whole review]
      answer: 2
    try: Open **Sentiment** among the [trained models](#trained).
    do: {model: sentiment}
    claim: >-
      now.shape("y") | length == 2
      and start.value("y") == start.but({"edits":[{"tensor":"rnn0.W_h","value":0}]}).value("y")
    reveal: |
      **Many to one.** It reads {{ now.mask[0] | sum }} words, and gives [one answer](#values/y):
      “{{ now.predictions[0] }}”. This model reads in both directions, so it has two rows of cells, and they are
      [LSTMs](?), with a second column C. Type a review of your own, if you like.

  - say: |
      Now suppose that you want to find the places and times in a question.
    predict:
      question: How many answers does a question of seven words need?
      options: [One, Seven]
      answer: 2
    try: Open **Entities**.
    do: {model: entities}
    claim: now.predictions[0] | length == now.mask[0] | sum
    reveal: |
      **Many to many, aligned.** There is [an output](#values/y) above each of the {{ now.mask[0] | sum }} words.
      “O” stands for other, and “B-” and “I-” for the beginning and the inside of a name or a time.

  - say: |
      A network can also write. It is given a start, and has to go on from there.
    predict:
      question: Once the start is used up, what does each step read?
      options: [Nothing but the state, Its own last output]
      answer: 2
    try: Open **Names**.
    do: {model: names}
    claim: now.mask[0] | sum > request.texts[0] | length + 1
    reveal: |
      **One to many.** From “{{ request.texts[0] }}” it went on with “{{ now.predictions[0] }}”. Follow the dashed
      arrows in the [diagram](#network): each letter that comes out is fed back in.

  - say: |
      Last, translation. The answer may be longer or shorter than the question, and in another order.
    predict:
      question: When does the network begin to answer?
      options: [After the first word, After the last word]
      answer: 2
    try: Open **Dates**.
    do: {model: dates}
    claim: now.value("decoder0.h0") == now.value("rnn0.h") | map("last") | list
    reveal: |
      **Encoder-decoder.** The [encoder](?) reads everything, and hands over [one state](#values/decoder0.h0) of
      {{ now.shape("decoder0.h0")[1] }} numbers. From that alone, the [decoder](?) writes
      “{{ now.predictions[0] }}”.

      Five shapes, and any [cell](?) fits any of them. Only the wiring around it differs.
