title: How do guesses become a text?
summary: The same scores, used four ways. Temperature, top-k, greedy and beam search.
part: Language
steps:
  - start:
      model: shakespeare
      change: {texts: ["KING:\nWhere is the "]}
      view: {tool: writing}
      options: {temperature: 1, length: 100}
    show: [sentences]
    say: |
      A [language model](?) gives no text, only a probability for each next [token](?). To write, we draw one, feed it
      back, and ask again. The [bars](#investigate) show the first of those draws.

      The [temperature](?) divides the scores before they become chances. At 1, the chances are the model's own guess.
    predict:
      question: At a temperature of 0.4, the likeliest character gets…
      options: [a smaller chance, the same chance, a larger chance]
      answer: 3
    try: Move [Temperature](#option/temperature) to 0.4.
    do: {options: {temperature: 0.4}}
    free: [sentences, option/length]
    claim: now.reply.choices[0].candidates[0].chance > before.reply.choices[0].candidates[0].chance
    reveal: |
      {% set top = now.reply.choices[0].candidates[0] %}
      The model still gives “{{ top.token }}” {{ top.probability | percent }}, but it is now drawn
      {{ top.chance | percent }} of the time. The text makes fewer spelling mistakes, and says less. The network has not
      changed at all.

  - start: {options: {temperature: 2}}
    say: |
      At a temperature of 2, the many unlikely characters together get a large share, and the text falls apart. **Top-k**
      lets only the k likeliest be drawn, and shares the rest out among them.
    predict:
      question: With top-k at 3 and the same high temperature, the text is…
      options: [as broken as before, mostly words again]
      answer: 2
    try: Move [Top-k](#option/topK) to 3.
    do: {options: {topK: 3}}
    free: [option/length]
    claim: now.reply.choices | map(attribute="possible") | max == 3
    reveal: |
      Now only {{ now.reply.choices[0].possible }} of {{ now.reply.outputs }} can be drawn at each step. It was the long tail
      that broke the words. [Top-p](#option/topP) cuts that tail too, but keeps as many as it takes to reach a share, so
      it keeps few where the model is sure and many where it is not.

  - start: {options: {temperature: 0.8, topK: null, length: 200}}
    say: |
      Why draw at all? At a temperature of 0, decoding is [greedy](?): it takes the top guess every time.
    predict:
      question: Is that the best text?
      options: ["Yes, it makes no mistakes", "No, it goes round in circles"]
      answer: 2
    try: Move [Temperature](#option/temperature) all the way to the left.
    do: {options: {temperature: 0}}
    free: []
    claim: >-
      (now.reply.choices | map(attribute="written") | join).split() | unique | list | count
      < 0.7 * (now.reply.choices | map(attribute="written") | join).split() | count
    reveal: |
      {% set words = (now.reply.choices | map(attribute="written") | join).split() %}
      Its {{ words | count }} words are only {{ words | unique | list | count }} different ones. Once it is back in a
      state much like an earlier one, it makes the same choices again.

  - start:
      model: names
      change: {texts: [w], temperature: null}
      view: {tool: beams}
      options: {width: 1, length: 12}
    show: [sentences]
    say: |
      Sometimes we do want the one likeliest answer, as in translation. This model completes a name. With one beam, the
      [tree](#investigate) is the greedy answer: the likeliest letter at each step.

      [Beam search](?) keeps several beginnings, and compares them by the probability of all their letters together.
    predict:
      question: Can another name be likelier than the one made of the likeliest letters?
      options: ["Yes", "No"]
      answer: 1
    try: Move [Beams](#option/width) to 3.
    do: {options: {width: 3}}
    done: options.width > 1
    free: [sentences, row]
    claim: now.reply.answers[0].probability > 1.05 * now.reply.greedy.probability
    reveal: |
      “{{ now.reply.start }}{{ now.reply.answers[0].text }}” is
      {{ now.reply.answers[0].probability / now.reply.greedy.probability }} times as likely as
      “{{ now.reply.start }}{{ now.reply.greedy.text }}”. One of its letters was only the second choice, but led to
      likelier ones after it. Greedy decoding cannot look ahead, and never takes a letter back.
