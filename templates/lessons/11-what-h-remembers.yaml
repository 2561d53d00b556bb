title: What does H remember?
summary: Find a unit with a job, and take it away.
part: Learning and remembering
tour: true
steps:
  - start:
      model: brackets
      change: {texts: ["((()x)", "(())()", "(x(x)x)"]}
      view: {tool: units}
      options: {unit: 0}
    show: [sentences]
    say: |
      This network was trained to say whether brackets are balanced. Nobody told it how. Its [state](?) has only
      {{ now.shape("rnn0.h")[2] }} [units](?), and the [panel](#investigate) paints one of them on the text:
      orange where it is positive, and blue where it is negative.
    predict:
      question: What does the network most need to remember?
      options: [Every character so far, Whether a bracket is still open, How long the text is]
      answer: 2
    try: Set [Unit](#option/unit) to 2.
    do: {options: {unit: 2}}
    free: [row, option/threshold]
    claim: now.value("rnn0.h")[1][1][2] > 0.5 and now.value("rnn0.h")[1][3][2] < 0 and now.value("rnn0.h")[1][5][2] < 0
    reveal: |
      {% set unit = column(now.value("rnn0.h")[1], 2) %}
      Look at “{{ request.texts[1] }}”. This unit rises to {{ unit[1] | digits(2) }} inside the brackets, and
      drops to {{ unit[3] | digits(2) }} just when the last open one is closed. It has come to mean “something
      is open”.

      A state is no recording of the text. It keeps what the task needed, and drops the rest.

  - say: |
      A pretty pattern can be a coincidence. The test is to take the unit away. The first text,
      “{{ request.texts[0] }}”, leaves one bracket open, and with all its units the model rightly says “unbalanced”.
    predict:
      question: What does it say with this unit held at zero?
      options: [Still unbalanced, Balanced]
      answer: 2
    try: Press **Silence it**.
    do: {edit: {tensor: rnn0.h, index: [null, null, 2], value: 0}}
    free: [row, option/unit, option/tensor, option/threshold]
    claim: before.predictions[0] == "unbalanced" and now.predictions[0] == "balanced"
    reveal: |
      Of that text it now says “{{ now.predictions[0] }}”, and is {{ now.value("y")[0] | max | percent }} sure. It has lost
      track of the open bracket, so the unit really had a part in that job.

      In large models, a meaning is usually spread over many units, and no single one is missed this much.
