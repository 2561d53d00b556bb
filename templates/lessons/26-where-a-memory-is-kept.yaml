title: Where is a memory kept?
summary: Not in a unit, but in a place. Three bits make eight places where the state rests.
part: Inside the state
steps:
  - start:
      model: flip_flop
      change: {texts: ["A...B...C..."]}
      view: {tool: states}
    show: [sentences]
    say: |
      This network keeps three switches. “A” turns the first on and “a” turns it off, and a dot means that nothing happens.

      Its [state](?) has {{ now.shape("rnn0.h")[2] }} numbers, so it is one point in a space of as many directions. The
      [map](#investigate) shows the two in which it moves most. Each colour is one setting of the switches.
    predict:
      question: What does the state do during a long run of dots?
      options: [It fades to zero, It stays where it is, It drifts on]
      answer: 2
    try: Add twenty dots or so to the end of the [sentence](#sentences).
    do: {change: {texts: ["A...B...C........................"]}}
    done: now.tokens[row][:now.mask[row] | sum][-15:] == ["."] * 15
    free: [row]
    claim: gap(now.value("rnn0.h")[row][(now.mask[row] | sum) - 1], now.value("rnn0.h")[row][(now.mask[row] | sum) - 5]) < 0.01
    reveal: |
      The path gets no longer. The state's length is {{ length(now.value("rnn0.h")[row][(now.mask[row] | sum) - 10]) }} ten dots from
      the end, and {{ length(now.value("rnn0.h")[row][(now.mask[row] | sum) - 1]) }} at the last.
      A state that a step leaves where it is, is a [fixed point](?). That is all that this memory is.

  - start:
      model: flip_flop
      change: {texts: ["A...B...C..."]}
      view: {tool: states}
    say: |
      Fixed points can be searched for, without any sentence: take many states, and move each until one step no longer
      changes it. A point is *stable* if the states around it are drawn in.
    predict:
      question: How many stable points does a memory of three bits need?
      options: [Three, Six, Eight]
      answer: 3
    try: Show the [fixed points](#option/show).
    do: {options: {show: fixed}}
    done: options.show == "fixed"
    free: []
    claim: now.ask("fixed-points").points | selectattr("kind", "eq", "stable") | list | count == 8
    reveal: |
      It finds {{ now.ask("fixed-points").points | count }}, and
      {{ now.ask("fixed-points").points | selectattr("kind", "eq", "stable") | list | count }} are stable: the corners of
      a cube, one for each setting. The others are [saddles](?saddle), which part one memory from the next.
      {{ now.ask("fixed-points").points | selectattr("unstable", "eq", 1) | list | count }} lie on the cube's edges, and a
      letter works by pushing the state across one of them. Nobody designed this: training found it.

  - start:
      model: flip_flop
      change: {texts: ["A...B...C..."]}
      view: {tool: states, options: {show: fixed}}
    say: |
      The corners exist because the state feeds itself through Wh, strongly enough to hold itself up. The small circle
      shows the [eigenvalues](?eigenvalue) at one point: inside the circle a nudge fades, and outside it grows.
    predict:
      question: What is left of the cube when Wh is a quarter as large?
      options: [A smaller cube, One point]
      answer: 2
    try: Move **Scale of Wh** down to ×0.25.
    do: {edit: {tensor: rnn0.W_h, scale: 0.25}}
    done: request.edits | default([]) | selectattr("scale", "eq", 0.25) | list | count > 0
    free: []
    claim: now.ask("fixed-points").points | count == 1
    reveal: |
      Of {{ before.ask("fixed-points").points | count }} fixed points, {{ now.ask("fixed-points").points | count }} is left, and
      every state slides to it. Its largest eigenvalue has the size {{ length(now.ask("fixed-points").points[0].eigenvalues[0]) }},
      so each step forward shrinks a memory by that factor. Each step back does the same to a [gradient](?): forgetting
      and the vanishing gradient are one thing.
