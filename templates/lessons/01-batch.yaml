title: Why is the input 3-D?
summary: Four sentences become one block of numbers.
part: What a recurrent layer does
tour: true
steps:
  - start:
      request:
        texts: [hello my name is, what, my name is, slim shady]
    show: [batch, batch.max_len]
    say: |
      A [Dense layer](?) takes a table, with a row for each example. A sentence needs more, because each of its
      words is a little list of numbers of its own.

      In the [batch](#batch), every word gets an id, short sentences are filled up with [padding](?), and each
      id is swapped for a vector of {{ now.shape("x")[2] }} [features](?).
    predict:
      question: If every sentence is cut or padded to three words, what shape is the block?
      options: [4×3, 4×3×2, 3×2, 4×4×2]
      answer: 2
    try: Set [max_len](#batch.max_len) to 3.
    do: {change: {batch.max_len: 3}}
    free: [row]
    claim: now.shape("x") == [4, 3, 2] and now.ids == [[1, 2, 3], [5, 0, 0], [2, 3, 4], [6, 7, 0]]
    reveal: |
      [The block](#values/x) is {{ now.shape("x") | by }}: sentences × [steps](?) × features. Those are the
      three dimensions, and every recurrent layer expects them.

      The first sentence lost its last word, and “what” became {{ now.ids[1] }}.

  - start: {view: {tool: lookup}}
    show: [batch]
    say: |
      An id is only a label, like a locker number. It picks one row of a table, the [embedding](?). The panel
      below the batch shows that picking a row is the same as multiplying the table by a [one-hot](?) vector.
    predict:
      question: “my” is the second word of sentence 1, and the first word of sentence 3. Is its vector the same in both?
      options: [The same, Different]
      answer: 1
    try: Click the third sentence in the [batch](#batch).
    do: {view: {row: 2}}
    free: []
    claim: now.tokens[0][1] == now.tokens[2][0] == "my" and now.value("x")[0][1] == now.value("x")[2][0]
    reveal: |
      [Here](#values/x/2,0) “my” is {{ now.value("x")[row][0] | digits(2) }}, just as it was in the first sentence. A lookup
      cannot see the neighbours.

      Some language models, such as ELMo, do give a word another vector in each sentence. They get it by running a recurrent
      network over the lookups.

  - start: {view: {tool: "", row: 0}}
    show: [batch, batch.padding, batch.truncating]
    say: |
      Until this step the zeros went at the end, and long sentences lost their end. Keras's `pad_sequences` does both
      at the **front**, unless you tell it otherwise.
    predict:
      question: Which word does “hello my name is” lose in Keras?
      options: [hello, is]
      answer: 1
    try: Set both [Padding](#batch.padding) and [Truncating](#batch.truncating) to “pre”.
    do: {change: {batch.padding: pre, batch.truncating: pre}}
    free: [row]
    claim: now.tokens[0] == ["my", "name", "is"] and now.ids[1] == [0, 0, 5]
    reveal: |
      The first row is now {{ now.ids[0] }}, which reads “{{ now.tokens[0] | join(" ") }}”, and “what” is
      {{ now.ids[1] }}. Either way works, as long as a model is used the way it was trained.
