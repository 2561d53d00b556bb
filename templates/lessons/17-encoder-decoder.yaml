title: What does an encoder hand to its decoder?
summary: Two vectors cross over, and teacher forcing hides mistakes.
steps:
  - start:
      request: {texts: [good night], target_texts: [bonne nuit], model: {readout: decoder, units: 3}}
    show: [network, model.cell]
    say: |
      The [encoder](?) reads English, and the [decoder](?) writes French. The decoder never sees an English word.
      All that it gets is [its first state](#values/decoder0.h0), which is the encoder's last.
    predict:
      question: What does an [LSTM](?) hand over?
      options: [H, C, H and C]
      answer: 3
    try: Set [Cell](#model.cell) to LSTM.
    do: {change: {model.cell: lstm}}
    claim: now.value("decoder0.h0")[0] == now.value("rnn0.h")[0][-1] and now.value("decoder0.c0")[0] == now.value("rnn0.c")[0][-1]
    reveal: |
      Both: [H](#values/decoder0.h0) = {{ now.value("decoder0.h0")[0] | digits(2) }} and
      [C](#values/decoder0.c0) = {{ now.value("decoder0.c0")[0] | digits(2) }}. That is why a Keras encoder is built
      with `return_state=True`.

  - start:
      model: translate
      change: {texts: [We lost the keys.], target_texts: [Nous avons perdu les clés.]}
      view: {tool: forcing}
    show: [sentences, teacher_forcing]
    say: |
      Here is a trained translator, on a sentence that is hard for it. Each step of its decoder reads the word
      before. With [teacher forcing](?), that is the **right** word before, whatever the model said itself.
    predict:
      question: In real use there is no teacher. What does a wrong word do then?
      options: [It spoils only its own place, It is read back and can spoil what follows]
      answer: 2
    try: Switch [Teacher forcing](#teacher_forcing) off.
    do: {change: {teacher_forcing: false}}
    claim: now.predictions != start.predictions and now.loss > start.loss
    reveal: |
      Forced, its guesses were “{{ start.predictions[0] }}”: after each slip, the teacher put it back on the road.
      Free, it says “{{ now.predictions[0] }}”, and the loss goes from {{ start.loss }} to {{ now.loss }}.
      Compare the two in the [table](#investigate). A loss measured under teacher forcing flatters a model.
