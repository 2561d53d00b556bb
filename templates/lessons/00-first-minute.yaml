title: What is it doing as it reads?
summary: Five things to try on a network that tells praise from blame.
part: The first minute
tour: true
steps:
  - start:
      request: {model: {id: opinion}, texts: [a good film]}
    show: [sentences, network]
    say: |
      This [network](#network) reads one word at a time, from left to right. Under each word stands its guess so
      far: up for praise, and down for blame.
    try: Put “not” at the front of the [sentence](#sentences).
    do: {change: {texts: [not a good film]}}
    done: now.tokens[0] == ["not", "a", "good", "film"]
    free: []
    claim: before.predictions[0] == "positive" and now.predictions[0] == "negative"
    reveal: |
      It now says {{ now.predictions[0] }}. The word “good” is still there, but the network remembers what came before it.

  - start: {change: {texts: [not a good film but I loved it]}}
    show: [network]
    say: |
      That memory is the [state](?) [H](#values/rnn0.h), the {{ now.shape("rnn0.h")[2] }} numbers in each box. One
      [cell](?) reads a word and the old state, and makes the new one.
    try: Press [play](#player), or step on, until it has read “but”.
    do: {view: {cursor: 4}}
    done: view.cursor >= 4
    free: []
    claim: now.tokens[0][4] == "but"
    reveal: |
      Only those {{ now.shape("rnn0.h")[2] }} numbers go from one word to the next. No step can look back at the words themselves.

  - start: {view: {cursor: -1}}
    show: [network]
    say: |
      The [diagram](#network) has a box for each word, but they all use the same [weights](#weights/rnn0.W_h).
    try: At the top right of the diagram, tick **folded**.
    do: {view: {folded: true}}
    free: []
    claim: now.parameters == now.but({"batch.max_len":1}).parameters
    reveal: |
      There is only one cell, and it runs {{ now.shape("x")[1] }} times. That loop is what “recurrent” means.

  - start:
      change: {texts: [great cast but not a good film, not bad at all]}
      view: {folded: false}
    show: [batch, state]
    say: |
      Sentences go in side by side, as a [batch](#batch). The short one is filled up with [padding](?). The
      [heatmap](#values/rnn0.h) has a column for the state after each word.
    try: Click the second sentence in the batch.
    do: {view: {row: 1}}
    free: []
    claim: now.value("rnn0.h")[1][3] == now.value("rnn0.h")[1][-1]
    reveal: |
      After “{{ now.tokens[1][3] }}”, [the state](#values/rnn0.h/1,4) stands still. Padding is not read.

  - start: {view: {row: 0}}
    show: [sentences, network]
    say: |
      It has only {{ now.shape("rnn0.h")[2] }} numbers to remember with, and it knows nothing of irony.
    try: Type a [sentence](#sentences) of your own, and try to fool it.
    do: {change: {texts: ["oh great, it broke on the first day, just perfect"]}}
    done: now.tokens != before.tokens
    free: [sentences, row]
    claim: now.predictions[row] in ["positive", "negative"]
    reveal: |
      It calls that {{ now.predictions[row] }}. In the workbench, a click on any number shows the sum that made it.
