title: Why are RNNs back, and what did they give up?
summary: A cell whose gates ignore the state needs no loop, and pays for it.
part: Other cells
steps:
  - start:
      request: {texts: [one word after another is how a loop reads], model: {cell: min_gru}}
    show: [state, initial_state]
    say: |
      An [LSTM](?) cannot begin on a word until the one before is done, because its gates read the old [state](?). That
      makes it slow to train on long texts.

      This is minGRU. Its gate [z](#values/rnn0.z) and its candidate [n](#values/rnn0.n) are made from the word alone.
    predict:
      question: If the state starts at 1 instead of 0, what changes?
      options: [H alone, "H, z and n"]
      answer: 1
    try: Set [Fill H₀ with](#initial_state) to 1.
    do: {change: {initial_state: {rnn0.h: 1}}}
    done: gap(now.value("rnn0.h0"), before.value("rnn0.h0")) > 0
    free: []
    claim: >-
      gap(now.value("rnn0.z"), before.value("rnn0.z")) == 0 and gap(now.value("rnn0.n"), before.value("rnn0.n")) == 0
      and gap(now.value("rnn0.h"), before.value("rnn0.h")) > 0
    reveal: |
      [H](#values/rnn0.h) moved by up to {{ gap(now.value("rnn0.h"), before.value("rnn0.h")) }}, and z and n did not
      move at all. So they can be computed for every word at once.

  - start:
      request:
        texts: [one word after another]
        model:
          equations: |-
            z = sigmoid(x @ Wz + bz)    # update gate
            keep = 1 - z                # share kept
            add = z * (x @ Wn + bn)     # amount added
            h = keep * h_prev + add     # hidden state
    show: [sentences, state]
    say: |
      Here is the same cell, written so that each step is `h = keep * h_prev + add`. Two such steps in a row are again
      one such step. So all neighbours can be merged into pairs at the same time, then the pairs into fours, and so on.
      This is a parallel scan.
    predict:
      question: A loop takes 16 turns for 16 words. How many rounds does the scan take?
      options: [4, 8, 16]
      answer: 1
    try: Make the [sentence](#sentences) 16 words long.
    do: {change: {texts: [one word after another is how a loop reads but a scan takes all at once]}}
    done: now.mask[row] | sum == 16
    free: [row]
    claim: gap(scan(now.value("rnn0.keep")[row][:16], now.value("rnn0.add")[row][:16])[-1], now.value("rnn0.h")[row][:16]) < 1e-5
    reveal: |
      {% set rounds = scan(now.value("rnn0.keep")[row][:16], now.value("rnn0.add")[row][:16]) %}
      Given only [keep](#values/rnn0.keep/{{ row }}) and [add](#values/rnn0.add/{{ row }}), the scan's value for the
      first unit at the last word is, round by round: {{ column(column(rounds[1:], 0), -1) | digits(4) }}.

      After {{ rounds | length - 1 }} rounds it is the [loop's own](#values/rnn0.h/{{ row }},15,0),
      {{ now.value("rnn0.h")[row][15][0] | digits(4) }}, and every other word's is right too. Twice the words would
      take one round more.

  - start: {model: parity, change: {texts: ["011010011101000101101110010100011010111001000110100111010010"]}}
    show: [sentences, state, output, card]
    say: |
      Now for the price. This [GRU](?) was trained on 20 bits, to say after each whether the ones so far are even or
      odd in number. Here it reads 60. Changing the first bit changes every right answer.
    predict:
      question: How many of its 60 answers will change?
      options: [The first few, About 20, All of them]
      answer: 3
    try: Change the first bit of the [text](#sentences) from 0 to 1.
    do: &flip {change: {texts: ["111010011101000101101110010100011010111001000110100111010010"]}}
    free: []
    claim: differing(now.predictions[0], before.predictions[0]) == 60
    reveal: |
      All {{ differing(now.predictions[0], before.predictions[0]) }} changed, and the [last](#values/y/0,59) went from “{{ before.predictions[0][-1] }}” to
      “{{ now.predictions[0][-1] }}”. What a one does to this state depends on the state itself: it turns even into odd,
      and odd into even.

  - start: {model: parity_min_gru, change: {texts: ["011010011101000101101110010100011010111001000110100111010010"]}}
    say: |
      This is one layer of minGRU with as many units, trained on the same examples until it stopped improving.
    predict:
      question: How many of its answers will change?
      options: [At most a few, About 20, All of them]
      answer: 1
    try: Change the first bit of the [text](#sentences) from 0 to 1.
    do: *flip
    free: []
    claim: differing(now.predictions[0], before.predictions[0]) < 12
    reveal: |
      Only {{ differing(now.predictions[0], before.predictions[0]) }} changed, and its [card](#card) shows that it is
      right about as often as a coin. A one can only pull its state towards one fixed place, and never flip it. The
      property that frees it from the loop also keeps one layer of it from tracking parity.

      [Race the cells on Parity](train#parity&model.cell=race&race=gru,lstm,min_gru,linear_attention) to see it happen.
