title: What goes in, and what comes out?
summary: The five ways to wire the same cell, each with a trained model.
part: What a recurrent layer does
tour: true
steps:
  - start: {model: penguins}
    show: [trained, sentences, network]
    say: |
      **One to one.** The Penguins model takes a single [step](?). Four measurements of a penguin go in, and
      a species comes out.

      Its [H₀](#values/rnn0.h0) is all zeros, so Wh has nothing to multiply, and what is left is a
      [Dense layer](?). A recurrent network needs no second input. It just gets dull without one.
    predict:
      question: To say whether a review is good or bad, which outputs would you use?
      options: [One after each word, One after the whole review]
      answer: 2
    try: Open **Sentiment** in the [gallery](#trained).
    do: {model: sentiment}
    free: [sentences, row]
    claim: >-
      now.shape("y") | length == 2 and now.shape("rnn0_back.c") == now.shape("rnn0.c")
      and start.value("y") == start.but({"edits": [{"tensor": "rnn0.W_h", "value": 0}]}).value("y")
    reveal: |
      {% set words = now.mask[row] | sum %}
      **Many to one.** It reads {{ words }} word{% if words != 1 %}s{% endif %}, and gives [one answer](#values/y/{{ row }}):
      “{{ now.predictions[row] }}”. This model reads in both directions, so it has two rows of cells, and they are
      [LSTMs](?), with a second column C. Type a review of your own, if you like.

  - say: |
      Now suppose that you want to find the places and times in a question.
    predict:
      question: How many answers does a question of seven words need?
      options: [One, Seven]
      answer: 2
    try: Open **Entities**.
    do: {model: entities}
    free: [sentences, row]
    claim: now.predictions[row] | length == now.mask[row] | sum
    reveal: |
      **Many to many, aligned.** There is [an output](#values/y/{{ row }}) above each word, {{ now.mask[row] | sum }} in all.
      “O” stands for other, and “B-” and “I-” for the beginning and the inside of a name or a time.

  - say: |
      A network can also write. It is given a start, and has to go on from there.
    predict:
      question: Once the start is used up, what does each step read?
      options: [Nothing but the state, Its own last output]
      answer: 2
    try: Open **Names**.
    do: {model: names}
    free: [sentences, row]
    claim: now.predictions[row] | length > 0
    reveal: |
      **One to many.** From “{{ request.texts[row] }}” it went on with “{{ now.predictions[row] }}”. Follow the dashed
      arrows in the [diagram](#network): each letter that comes out is fed back in.

  - say: |
      Last, translation. The answer may be longer or shorter than the question, and in another order.
    predict:
      question: When does the network begin to answer?
      options: [After the first word, After the last word]
      answer: 2
    try: Open **Dates**.
    do: {model: dates}
    free: [sentences, row]
    claim: gap(now.value("decoder0.h0")[row], now.final["rnn0.h"][row]) < 1e-6 and now.predictions[row] | length > 0
    reveal: |
      **Encoder-decoder.** The [encoder](?) reads everything, and hands over [one state](#values/decoder0.h0/{{ row }}) of
      {{ now.shape("decoder0.h0")[1] }} numbers. From that alone, the [decoder](?) writes
      “{{ now.predictions[row] }}”.

      Five shapes, and any [cell](?) fits any of them. Only the wiring around it differs.
