title: How does it add up an opinion?
summary: A sentiment network keeps a running score, as a place along one line.
part: Inside the state
steps:
  - start:
      model: sentiment
      change: {texts: [the food was great]}
      view: {tool: states, options: {colour: guess}}
    show: [sentences]
    say: |
      This network judges reviews. Its forward [state](?) has {{ now.shape("rnn0.h")[2] }} numbers, but one direction holds
      {{ now.ask("state-map").across.share | percent }} of its movement over some made-up reviews. That direction runs across the [map](#investigate).
    predict:
      question: What does a second word of praise do?
      options: [Nothing more, It moves the state further the same way]
      answer: 2
    try: Add “and delicious” to the [sentence](#sentences).
    do: {change: {texts: [the food was great and delicious]}}
    done: request.texts[0] | lower == "the food was great and delicious"
    free: []
    claim: now.ask("state-map").path[-1].at[0] > now.ask("state-map").path[4].at[0] > now.ask("state-map").path[3].at[0]
    reveal: |
      “great” takes the state from {{ now.ask("state-map").path[3].at[0] | digits(2) }} to
      {{ now.ask("state-map").path[4].at[0] | digits(2) }}, and by “delicious” it is at
      {{ now.ask("state-map").path[-1].at[0] | digits(2) }}. Praise pushes one way and blame the other, so the place along this
      line is a running score.

  - start:
      model: sentiment
      change: {texts: [the food was great]}
      view: {tool: states, options: {colour: guess}}
    say: |
      A switch needs a few places to rest. A score needs to rest at many values, while words such as “the” go by.
    predict:
      question: How will the places where the state lingers be laid out?
      options: [As two far corners, Along a line]
      answer: 2
    try: Show the [fixed points](#option/show).
    do: {options: {show: fixed}}
    done: options.show == "fixed"
    free: []
    claim: >-
      now.ask("fixed-points").slow | count >= 5
      and 0.85 < now.ask("fixed-points").slow | map(attribute="eigenvalues.0.0") | min
      and now.ask("fixed-points").slow | map(attribute="eigenvalues.0.0") | max < 1.15
    reveal: |
      {% set slow = now.ask("fixed-points").slow | sort(attribute="eigenvalues.0.0") %}
      The search finds {{ slow | count }} slow points in a row, near the middle. They are not quite [fixed](?fixed point),
      but the state hardly moves there. Their largest [eigenvalues](?eigenvalue) run in size from
      {{ length(slow[0].eigenvalues[0]) | digits(3) }} to {{ length(slow[-1].eigenvalues[0]) | digits(3) }}.
      That is near one, so a mild score drifts only slowly.
      Maheswaranathan and colleagues found such a line in each kind of cell that they trained on reviews.

  - start:
      model: brackets
      change: {texts: ["((x(()))())"]}
      view: {tool: states, options: {show: units, target: count, adds: "(", takes: ")"}}
    say: |
      A [probe](?) asks whether some number can be read from the state. This [LSTM](?) checks brackets, and the probe tries to
      read how many are open. From H it gets an R² of
      {{ now.ask("probe", name="rnn0.h", target={"(": 1, ")": -1}).score | digits(2) }}, where 1 is perfect. Its dots
      level off, because H cannot pass 1.
    predict:
      question: Does the cell state do better?
      options: [No, Yes]
      answer: 2
    try: Probe [C](#option/tensor) in place of H.
    do: {options: {tensor: rnn0.c}}
    done: options.tensor == "rnn0.c"
    free: []
    claim: >-
      now.ask("probe", name="rnn0.c", target={"(": 1, ")": -1}).score > 0.95
    reveal: |
      From the [cell state](?), R² is {{ now.ask("probe", name="rnn0.c", target={"(": 1, ")": -1}).score | digits(2) }}, on strings
      that the probe was not fitted on. With the depths shuffled it reads nothing, so this is no accident of fitting. The
      depth is a running sum too, kept as a place along a line.
