title: What is a language model, and its perplexity?
summary: It guesses the next token, and pays in bits for each surprise.
part: Language
steps:
  - start:
      model: shakespeare
      change: {texts: ["KING:\nI pray you, good my lor"]}
      view: {tool: surprise}
    show: [sentences]
    say: |
      A [language model](?) has one job: from the text so far, it gives a probability to each [token](?) that could come
      next. This one has read plays, a character at a time.

      Its [guesses](#investigate) stand beside the text.
    predict:
      question: How sure is it that the next letter is “d”?
      options: [About 1 in 26, About half, More than 9 in 10]
      answer: 3
    free: []
    claim: now.reply.next[0].token == "d" and now.reply.next[0].probability > 0.9
    reveal: |
      It gives “d” {{ now.reply.next[0].probability | percent }}. Nobody gave it a list of words. All that it knows of the
      letters so far is in its [state](?).

  - start: {change: {texts: ["KING:\nI pray you, good my lord"]}}
    say: |
      We score it by what really came next. A token to which it gave ½ costs 1 [bit](?), one at ¼ costs 2, and one at 1 in
      1,024 costs 10. The [text](#investigate) is painted with that cost.
    predict:
      question: What would a “z” cost in place of the last “d”?
      options: [About the same, Several bits more]
      answer: 2
    try: In [Sentences](#sentences), change “lord” to “lorz”.
    do: {change: {texts: ["KING:\nI pray you, good my lorz"]}}
    done: request.texts[0].strip().endswith("lorz")
    free: []
    claim: now.reply.tokens | map(attribute="bits") | select | max > before.reply.tokens[-1].bits + 5
    reveal: |
      The “d” cost {{ before.reply.tokens[-1].bits }} bits, and the “z” costs
      {{ (now.reply.tokens | selectattr("written", "eq", "z") | first).bits }}. Being sure and wrong is dear. Training
      lowers the mean of exactly this cost: it is the [loss](?), in another unit.

  - start:
      change:
        texts: ["KING:\nWhat news, my lord? I would not have thee stay,\nFor there is nothing in the world but grief."]
    say: |
      Raise 2 to the mean cost, and you have the [perplexity](?): the model is as unsure as if it chose among that many
      equally likely tokens each time.

      The [table](#investigate) sets it beside [n-grams](?), which only count what followed the last few characters
      in the same plays.
    predict:
      question: On a line about computers, the network's perplexity is…
      options: [lower, the same since it is the same model, higher]
      answer: 3
    try: Replace the [text](#sentences) with “Click the laptop icon to update your software.”
    do: {change: {texts: [Click the laptop icon to update your software.]}}
    done: '"laptop icon" in request.texts[0]'
    free: []
    claim: now.reply.rivals[0].perplexity > 1.5 * before.reply.rivals[0].perplexity
    reveal: |
      It has risen from {{ before.reply.rivals[0].perplexity }} to {{ now.reply.rivals[0].perplexity }}, where a blind guess
      has {{ now.reply.rivals[-1].perplexity }}. A perplexity belongs to a model and a text together. Two models can be
      compared only on the same text, cut into the same tokens, which neither was trained on.

  - start:
      change:
        texts: ["KING:\nWhat news, my lord? I would not have thee stay,\nFor there is nothing in the world but grief.\n\nQUEEN:\nI will not go, nor shall you make me speak."]
    say: |
      An n-gram cannot know how long the line has been, or that it is spelling a speaker's name. The network was never told
      of lines or speakers either, but knowing about them makes the next character cheaper.
    predict:
      question: Can one of its units be found keeping track of such a thing?
      options: ["Yes", "No, every unit is a blur"]
      answer: 1
    free: [sentences, option/paint, option/unit]
    claim: now.ask("jobs").jobs | map(attribute="correlation") | map("abs") | max > 0.7
    reveal: |
      {% set job = now.ask("jobs").jobs[0] %}
      Unit {{ job.unit }} follows “{{ job.title | lower }}” with a correlation of {{ job.correlation }}. Press its button
      [under the text](#investigate) to see it at work. Such units are the exception: try a few others under
      [Unit](#option/unit), and most have no job that we could name.
