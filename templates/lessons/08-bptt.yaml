title: How does it learn through time?
summary: Losses add up, and their gradients flow back along the states.
part: Learning and remembering
tour: true
steps:
  - start:
      request: {texts: [bees make honey]}
    show: [network, inspector]
    say: |
      Here each step tries to guess the next word. Above each guess stands its [loss](?):
      [L₁, L₂ and L₃](#values/step_losses). Training needs a single number to make smaller.
    predict:
      question: Which number is that?
      options: [The last loss, The largest loss, The sum of the losses]
      answer: 3
    try: In the [inspector](#inspector), click **start at the loss**.
    do: {view: {selected: values/loss/}}
    free: []
    claim: gap(now.loss, now.step_losses[0] | sum) < 1e-5
    reveal: |
      {% set each = now.step_losses[0] %}
      L = {{ each[0] }} + {{ each[1] }} + {{ each[2] }} = {{ now.loss }}. Every number in the inspector is a
      link, if you want to see where it comes from.

  - start: {view: {selected: "", tool: bptt}, options: {shown: entries}}
    show: [network]
    say: |
      Each loss now sends a [gradient](?) backward, to whatever helped to cause it. This is [BPTT](?). The
      [triangle](#investigate) has a row for each loss, and shows how much it sends to one unit of each state.
      The bottom row adds them up.
    predict:
      question: What does the third loss reach?
      options: [Only H₃, "H₃, H₂ and H₁", The two earlier losses]
      answer: 2
    try: Click any coloured box in the row of **L₃**.
    do: {view: {selected: "values/step_losses/0,2"}}
    free: [option/unit]
    claim: zeros(now.reply.entries[2]) == [] and now.reply.lengths[0][1:] == [0, 0]
    reveal: |
      {% set sent = now.reply.entries %}
      L₃ sends {{ sent[2][2] }} to this unit of [H₃](#values/rnn0.h/0,2), {{ sent[2][1] }} to that of
      [H₂](#values/rnn0.h/0,1) and {{ sent[2][0] }} to that of [H₁](#values/rnn0.h/0,0), since each state was made from
      the one before. It needs the earlier states, and never the earlier losses. L₁ sends nothing to H₂: nothing flows
      forward. The shading on the words is the same gradient, one step further down.

  - start: {view: {selected: "", tool: shares}}
    say: |
      [Wh](#weights/rnn0.W_h) was used at every step, so every step has a wish for how it should change. The
      [panel](#investigate) shows those wishes side by side. Wh's first is blank, because it met only zeros there.
    predict:
      question: There is only one Wh. What is done with the three wishes?
      options: [They are added up, The last one wins, Wh is split in three]
      answer: 1
    try: Change [Weight](#option/weight) to **WhX**, to see that it goes the same way.
    do: {options: {weight: rnn0.W_x}}
    free: []
    claim: now.reply.largest_gap < 1e-5 and gap(now.reply.entries | sum, now.reply.summed_entry) < 1e-5
    reveal: |
      They are added. For the outlined entry of WhX, the steps ask for {{ now.reply.entries }}, and its gradient is
      their sum, {{ now.reply.summed_entry }}.

  - start: {view: {tool: descent}}
    say: |
      That sum points uphill. So the optimizer takes a small step the other way, for every weight at once.
    predict:
      question: After one step, the loss is…
      options: [zero, a little lower, a little higher]
      answer: 2
    try: Press **Take one step**.
    do: {edit: {steps: 1, learning_rate: 0.05}}
    done: request.edits is defined
    free: [option/rate, option/clip]
    claim: 0 < now.loss < before.loss
    reveal: |
      It fell from {{ before.loss }} to {{ now.loss }}. Training is this, over and over: read forward, send the
      gradients back, add them up, and step. Press **Keep stepping** to watch it go on.
