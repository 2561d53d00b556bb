title: Is my forecast any good?
summary: Before you admire it, draw “same as yesterday” beside it.
part: Using one without surprises
steps:
  - start:
      model: stocks
      view: {baseline: false}
    show: [batch]
    say: |
      This GRU reads {{ now.shape("x")[1] }} weeks of a share's price, and forecasts the next. In
      [the chart](#batch), its forecast follows the price wherever that goes. On the last fifth, which it was not
      trained on, its typical error ([RMSE](?)) is {{ now.backtest.value }}. It looks like money.
    predict:
      question: How much worse is the laziest forecast, that next week's price is this week's?
      options: [Ten times worse, Twice as bad, About as good]
      answer: 3
    try: Under the chart, tick **same as the last value**.
    do: {view: {baseline: true}}
    free: [sentences, row]
    claim: 0.9 * now.backtest.baseline < now.backtest.value < 1.1 * now.backtest.baseline
    reveal: |
      The dotted line lies almost on the forecast. Its error is {{ now.backtest.baseline }}, against the
      network's {{ now.backtest.value }}. Both only repeat the price a week late, and on a chart of two years a week
      is too short to see.

  - show: [batch, trained]
    say: |
      That says more about prices than about networks: last week's move tells next to nothing about the next.
      The count of sunspots is different. It rises and falls about every eleven years.
    predict:
      question: How does a network do there, against the same lazy forecast?
      options: [About as well, Clearly better]
      answer: 2
    try: Open **Sunspots** in the [gallery](#trained).
    do: {model: sunspots}
    free: [sentences, row]
    claim: now.backtest.value < 0.7 * now.backtest.baseline
    reveal: |
      Its error is {{ now.backtest.value }} spots, where the lazy forecast's is {{ now.backtest.baseline }}:
      {{ (1 - now.backtest.value / now.backtest.baseline) | percent }} less. The dotted line is always a year late,
      but the network's turns with the cycle.

      A forecast is worth only what it gains on a baseline, over times later than any that it was trained on.
