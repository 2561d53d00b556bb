title: Why attention?
summary: One state is a bottleneck. Looking back cures it, and leads to the Transformer.
part: Language
steps:
  - start:
      model: reverse_no_attention
      change: {texts: ["31415"]}
    show: [sentences, network, card]
    say: |
      This [encoder](?) reads digits, and its [decoder](?) says them backward. All that crosses over is
      [one state](#values/decoder0.h0) of {{ now.shape("decoder0.h0")[1] }} numbers. For a short string, that is enough.
    predict:
      question: What happens with eighteen digits?
      options: [It works as well, The state has no room for them all]
      answer: 2
    try: Type eighteen digits or so into [Sentences](#sentences).
    do: {change: {texts: ["314159265358979323"]}}
    done: now.mask[row] | sum >= 14
    free: [row]
    claim: now.predictions[row] != now.tokens[row][:now.mask[row] | sum] | reverse | join
    reveal: |
      It says {{ now.predictions[row] }}, and should say {{ now.tokens[row][:now.mask[row] | sum] | reverse | join }}.
      The state is as large for a long input as for a short one. Its [card](#card) shows how often it gets fifteen
      digits right.

  - start:
      model: reverse
      change: {texts: ["314159265358979323"]}
      view: {tool: attention}
    show: [sentences, card]
    say: |
      This one has as many units, and [attention](?). The encoder's states are all kept. Before each answer, the decoder
      scores each of them against its own state, turns the scores into shares with a [softmax](?), and reads the blend.

      Nobody told it where to look. Each row of the [picture](#investigate) is one step of the answer.
    predict:
      question: For its first digit, where does it look?
      options: [At the start of the input, At its end, Everywhere alike]
      answer: 2
    free: [sentences, row]
    claim: >-
      now.predictions[row] == now.tokens[row][:now.mask[row] | sum] | reverse | join
      and now.value("attention")[row][0][(now.mask[row] | sum) - 2:] | sum > 0.5
    reveal: |
      It gives {{ now.value("attention")[row][0][(now.mask[row] | sum) - 2:] | sum | percent }} of its attention to the last
      two digits, then walks back along the input, and says {{ now.predictions[row] }}. Its own state now has only to
      keep its place.

  - start:
      model: translator
      change: {texts: [I like your red car.]}
      view: {tool: attention}
    say: |
      The same trick translates. This model reads and writes parts of words, so it can spell one that it has never seen.
      French puts the colour after the noun.
    predict:
      question: When it says “voiture” and then “rouge”, its attention…
      options: [moves on from left to right, jumps ahead and then comes back]
      answer: 2
    free: []
    claim: >-
      "voiture rouge" in now.predictions[0]
      and column(now.value("attention")[0], 4).index(column(now.value("attention")[0], 4) | max)
      < column(now.value("attention")[0], 3).index(column(now.value("attention")[0], 3) | max)
    reveal: |
      It says “{{ now.predictions[0] }}”, and the [diagonal](#investigate) has a kink: it looks at “car” before it looks at
      “red”. It learned which word goes with which from whole sentences alone.

  - start:
      request:
        texts: [one two three four five six seven eight nine ten eleven twelve]
        target_texts: [un]
        model: {readout: decoder, cell: gru}
    show: [model.attention, network, gradient]
    say: |
      Attention also changes the way back. In this untrained network, the [gradient](?) has to pass through every step
      of the encoder to reach [the first state](#gradients/rnn0.h/0,0), and fades on the way.
    predict:
      question: With attention, how many steps of the encoder must it pass?
      options: [As many, None]
      answer: 2
    try: Set [Attention](#model.attention) to dot.
    do: {change: {model.attention: dot}}
    done: request.model.attention in ["dot", "additive"]
    free: []
    claim: length(now.gradient("rnn0.h")[0][0]) > 5 * length(before.gradient("rnn0.h")[0][0])
    reveal: |
      The gradient at the first state has grown from a length of {{ length(before.gradient("rnn0.h")[0][0]) }} to
      {{ length(now.gradient("rnn0.h")[0][0]) }}. Every state is now one hop from the loss.

      If a step can look straight at any other, does it need to be handed a state at all? The **Transformer** says no. It
      drops the recurrence, lets every word attend to the others, and adds each word's position to its vector, since
      nothing else tells their order. All steps can then be trained at once. The price is a table of scores that grows
      with the square of the length, which is [why recurrent networks are back](learn/why-rnns-are-back).
