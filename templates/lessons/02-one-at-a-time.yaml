title: Do the words go in all at once?
summary: The wide diagram is one cell, drawn several times.
part: What a recurrent layer does
tour: true
steps:
  - start:
      request: {texts: [cats chase mice], model: {outputs: 2}}
    show: [network]
    say: |
      This picture is in every textbook, and it looks like several layers at work side by side.

      Each box reads one word from below, and the [state](?) [H](#values/rnn0.h) from its left. It makes a new
      state, and from that an output, Y. The first word, X₀, turns the blank state H₀ into H₁. Press [play](#player) if you would like to watch.
    predict:
      question: How many [cells](?) does this network really have?
      options: [One, One for each word]
      answer: 1
    try: At the top right of the [diagram](#network), tick **folded**.
    do: {view: {folded: true}}
    free: []
    claim: now.parameters == now.but({"batch.max_len":1}).parameters
    reveal: |
      One. It runs {{ now.shape("x")[1] }} times, and the loop hands its state back to itself. The unfolded
      picture is a comic strip of that one cell, with time running to the right.

  - start: {view: {folded: false}}
    show: [sentences, network]
    say: |
      If the words go in one after another, then a change can only travel to the right.
    predict:
      question: You change the **first** word. Which states move?
      options: [Only H₁, "H₁, H₂ and H₃"]
      answer: 2
    try: In the [sentence](#sentences), replace “cats” with any other word.
    do: {change: {texts: [owls chase mice]}}
    done: now.tokens[0][0] != "cats" and now.tokens[0][1:] == ["chase", "mice"]
    free: []
    claim: >-
      gap(now.value("rnn0.h")[0][0], before.value("rnn0.h")[0][0]) > 0
      and gap(now.value("rnn0.h")[0][1], before.value("rnn0.h")[0][1]) > 0
      and gap(now.value("rnn0.h")[0][2], before.value("rnn0.h")[0][2]) > 0
      and now.weight("rnn0.W_h") == before.weight("rnn0.W_h")
    reveal: |
      {% set h, old = now.value("rnn0.h")[0], before.value("rnn0.h")[0] %}
      All three. Even [H₃](#values/rnn0.h/0,2) went from {{ old[2] | digits(2) }} to
      {{ h[2] | digits(2) }}. The last step never
      sees “{{ now.tokens[0][0] }}”. It hears of it through the state.

  - start: {change: {texts: [cats chase mice]}}
    say: |
      Now the other end of the sentence.
    predict:
      question: You change the **last** word. Which states move?
      options: [Only H₃, "H₁, H₂ and H₃"]
      answer: 1
    try: Replace “mice” with any other word.
    do: {change: {texts: [cats chase string]}}
    done: now.tokens[0][:2] == ["cats", "chase"] and now.mask[0] == [true] * 3 and now.tokens[0][2] != "mice"
    free: []
    claim: >-
      gap(now.value("rnn0.h")[0][:2], before.value("rnn0.h")[0][:2]) < 1e-6
      and gap(now.value("rnn0.h")[0][2], before.value("rnn0.h")[0][2]) > 0
    reveal: |
      {% set h, old = now.value("rnn0.h")[0], before.value("rnn0.h")[0] %}
      Only [H₃](#values/rnn0.h/0,2), which went from {{ old[2] | digits(2) }} to {{ h[2] | digits(2) }}. The earlier
      states stayed as they were: they were finished before that word was read.

      Words have to wait their turn. The sentences of a [batch](?) do not: they all take each step together.
