title: What does an encoder hand to its decoder?
summary: Two vectors cross over, and teacher forcing hides mistakes.
part: Using one without surprises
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
    free: []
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
      Here is a trained translator. The sentence that it starts on is hard for it. Each step of its decoder reads the word
      before. With [teacher forcing](?), that is the **right** word before, whatever the model said itself.
    predict:
      question: In real use there is no teacher. What does a wrong word do then?
      options: [It spoils only its own place, It is read back and can spoil what follows]
      answer: 2
    try: Switch [Teacher forcing](#teacher_forcing) off.
    do: {change: {teacher_forcing: false}}
    free: [row]
    claim: >-
      now.predictions[row] != before.predictions[row]
      and now.step_losses[row] | sum > before.step_losses[row] | sum
    reveal: |
      Forced, its guesses are “{{ before.predictions[row] }}”: after each slip, the teacher puts it back on the road.
      Free, it says “{{ now.predictions[row] }}”. In the [table](#investigate), this sentence's losses add up to
      {{ before.step_losses[row] | sum }} forced, and {{ now.step_losses[row] | sum }} free. A loss measured under teacher
      forcing flatters a model.
