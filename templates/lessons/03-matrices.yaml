title: What is each matrix for?
summary: Take a matrix away and see what breaks. Then move a bias.
part: What a recurrent layer does
tour: true
steps:
  - start:
      request: {texts: [ho ho ho], model: {outputs: 3}}
      view: {tool: what-if}
    show: [network]
    say: |
      A step adds two parts, and squashes the sum:

      **H = tanh(WhX·X + Bx + Wh·H before)**

      [WhX](#weights/rnn0.W_x) brings in the word, and [Wh](#weights/rnn0.W_h) brings in the [state](?)
      before. The same word is read three times here, and with both matrices at work
      [the three states](#values/rnn0.h) differ.
    predict:
      question: What happens to the three states if Wh is all zeros?
      options: [They become zero, They become equal, Nothing]
      answer: 2
    try: Beside “Zero a weight”, press **Wh**.
    do: {edit: {tensor: rnn0.W_h, value: 0}}
    free: []
    claim: now.value("rnn0.h")[0] == [now.value("rnn0.h")[0][0]] * 3 and largest(now.value("rnn0.h")) > 0
    reveal: |
      Each is now {{ now.value("rnn0.h")[0][2] | digits(2) }}. Without Wh there is no memory, and what is left
      is a [Dense layer](?) applied to each word alone.

  - start: {change: {edits: null}}
    say: |
      Wh is back. The third matrix, [WhY](#weights/head.W), turns each state into an output,
      [Y](#values/y). Without that layer, the output would simply be H.
    predict:
      question: If WhX is all zeros, what does the network answer?
      options: [The same whatever the words, The same as before]
      answer: 1
    try: Beside “Zero a weight”, press **WhX**.
    do: {edit: {tensor: rnn0.W_x, value: 0}}
    free: []
    claim: >-
      now.value("y") == now.but({"texts":["any other words"]}).value("y")
      and now.value("y") != before.value("y")
    reveal: |
      No word gets in. [The last state](#values/rnn0.h/0,2) is {{ now.value("rnn0.h")[0][2] | digits(2) }}, and it would be
      that for any other words too. So would the answer, which is made from it.

      So there is a matrix to listen (WhX), one to remember (Wh), and one to speak (WhY, from H to Y). All three are needed.

  - start:
      request:
        texts: [["−2", "−1", "0", "1", "2"]]
        inputs: [[[-2], [-1], [0], [1], [2]]]
        model: {units: 1}
        weights: {rnn0.W_x: [[1]], rnn0.W_h: [[0]]}
      view: {selected: weights/rnn0.b/0}
    show: [network, inspector]
    say: |
      And the [bias](?)? Here is one [unit](?) with no memory, reading five plain numbers:
      **H = tanh(X + Bx)**. With no bias, its [state](#values/rnn0.h) turns from negative to positive where X is zero.
    predict:
      question: What does raising the bias to 1 do?
      options: [It makes the change steeper, It moves the turning point to −1, It moves the turning point to 1]
      answer: 2
    try: In the [inspector](#inspector), type 1 in the box under “What if”, and press **Set**.
    do: {edit: {tensor: rnn0.b, index: [0], value: 1}}
    free: []
    claim: now.value("rnn0.h")[0][1] == [0] and now.value("rnn0.h")[0][:4] == before.value("rnn0.h")[0][1:]
    reveal: |
      The states were {{ column(before.value("rnn0.h")[0], 0) | digits(2) }}, and are now
      {{ column(now.value("rnn0.h")[0], 0) | digits(2) }}. They are the same numbers, slid along by one, with
      [its zero](#values/rnn0.h/0,1) at X = {{ now.value("x")[0][1][0] }}. A bias sets a threshold. The slope
      belongs to the weights.
