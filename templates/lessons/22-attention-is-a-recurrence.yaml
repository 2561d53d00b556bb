title: Are attention and recurrence opposites?
summary: Linear attention is an RNN whose state is a matrix.
part: Other cells
steps:
  - start:
      request: {texts: [the cat sat], model: {cell: linear_attention}}
    show: [sentences, state]
    say: |
      In attention, each word makes a query [q](#values/rnn0.q), a key [k](#values/rnn0.k) and a value
      [v](#values/rnn0.v). A word's answer is a mean of the values so far, each weighted by how well its key fits the
      word's query. A Transformer keeps every key and value for that.

      This cell instead adds each key times its value into one matrix, [S](#values/rnn0.S).
    predict:
      question: With twice as many words, S is…
      options: [twice as large, the same size]
      answer: 2
    try: Make the [sentence](#sentences) at least six words long.
    do: {change: {texts: [the cat sat on the mat]}}
    done: now.mask[row] | sum >= 6
    free: [row]
    claim: now.shape("rnn0.S")[2:] == start.shape("rnn0.S")[2:]
    reveal: |
      After {{ now.mask[row] | sum }} words, [S](#values/rnn0.S/{{ row }}) is still {{ now.shape("rnn0.S")[2:] | by }}.
      It is a [state](?) like any other, handed from one step to the next.

  - say: |
      The cell never looks back at a word. To check it, do attention the long way: multiply the last word's query by
      every word's key, turn those scores into shares, and mix the values by them.
    predict:
      question: Compared with the cell's own answer, the long way gives…
      options: [something roughly like it, the same numbers]
      answer: 2
    free: [sentences, row]
    claim: >-
      gap(product(attention(now.value("rnn0.q")[row], now.value("rnn0.k")[row], 0.001), now.value("rnn0.v")[row])[:now.mask[row] | sum],
      now.value("rnn0.h")[row][:now.mask[row] | sum]) < 1e-5
    reveal: |
      {% set last = now.mask[row] | sum - 1 %}
      {% set shares = attention(now.value("rnn0.q")[row], now.value("rnn0.k")[row], 0.001)[last] %}
      The last word's shares are {{ shares[:last + 1] | digits(2) }}. Mixed by them, the values give
      {{ product(shares, now.value("rnn0.v")[row]) }}, which is the [last column of H](#values/rnn0.h/{{ row }},{{ last }}).

      Without the softmax, the sum over words can be done first, and that running sum is S.

  - start: {model: key_value, change: {texts: [g 4 c 11 m 7 a 15 p 2 e 9 k 13 b 6 n 1 h 16 d 8 j 3 j]}}
    show: [sentences, output, card]
    say: |
      What is a matrix good for? This model reads twelve letters, each followed by its number, and then one letter
      again. Its cell is linear attention with one change: each value is filed under the key of the token before.
    predict:
      question: It knows the last pair. Does it also know the first, 24 steps back?
      options: ["Yes", "No"]
      answer: 1
    try: Change the last letter of the [text](#sentences) from j to g.
    do: &ask_for_the_first {change: {texts: [g 4 c 11 m 7 a 15 p 2 e 9 k 13 b 6 n 1 h 16 d 8 j 3 g]}}
    free: []
    claim: before.predictions[0] == "3" and now.predictions[0] == "4"
    reveal: |
      It answers {{ now.predictions[0] }}, the number that followed g. Distance does not matter, since nothing in S
      fades, and each letter has a key of its own.

  - start: {model: key_value_lstm, change: {texts: [g 4 c 11 m 7 a 15 p 2 e 9 k 13 b 6 n 1 h 16 d 8 j 3 j]}}
    say: |
      This [LSTM](?) has as many units, and was trained on the same examples until it stopped improving. It has to fit
      all twelve pairs into two vectors.
    predict:
      question: Does it know the first pair?
      options: ["Yes", "No"]
      answer: 2
    try: Change the last letter of the [text](#sentences) from j to g.
    do: *ask_for_the_first
    free: []
    claim: now.predictions[0] != "4"
    reveal: |
      It answers {{ now.predictions[0] }}, and its [card](#card) shows how seldom it is right. A vector can hold a
      summary, and a matrix can hold a table. But S has a fixed size too: with far more keys than it has rows, they
      blur together, where a Transformer would just keep them all.

      [Race the cells on this task](train#key_value&model.cell=race&race=gru,lstm,min_gru,shifted_attention).
