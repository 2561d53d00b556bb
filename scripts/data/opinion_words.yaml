# What scripts/opinions.py builds its sentences from. The labels are model-labelled.
things: >-
  film, movie, food, service, room, story, plot, camera, battery, music, screen, ending, book, hotel, phone, staff,
  acting, pizza, coffee, soup, show, game, view, place, meal, trip, price, sound, bed, app, day, weather, concert,
  laptop, album, restaurant, beach, waiter, class, car, dinner, cake, start, design, delivery, cast, novel, series,
  sequel, script, steak, pasta, burger, dessert, wine, menu, museum, park, tour, guide, flight, train, seat, pool,
  shower, bathroom, breakfast, update, keyboard, speaker, jacket, sofa, teacher, course, party, holiday, weekend,
  chapter, first half, second half, writing, dialogue, soundtrack, location, cafe, shop, bread, curry, salad, tea,
  walk, play, band, song, episode, season, queue, garden, apartment, evening, night, lunch, fish, cover, trailer, idea
asides: >-
  at first, in the end, to be honest, for the price, for me, last night, this time, overall, on the whole, so far,
  in my opinion, after all, from start to finish, all week, in places, at times, after a week, for the kids, again,
  yesterday, on our trip, if you ask me, the whole time, every time, as usual, honestly, today, either, though
qualities:
  positive: >-
    good, good, good, good, great, great, great, nice, excellent, wonderful, perfect, amazing, fun, funny, tasty,
    delicious, lovely, beautiful, friendly, helpful, clean, comfortable, fast, interesting, enjoyable, brilliant,
    fantastic, impressive, pleasant, reliable, fresh, exciting, worth it, worth the money, worth a visit, worth the
    wait, worth watching, easy to use, superb, charming, gorgeous, useful, awesome, special, clever, cosy, cozy,
    moving, gripping, stunning, spotless, hilarious, delightful, terrific, outstanding, magical, memorable, relaxing,
    peaceful, quiet, smooth, sharp, crisp, sturdy, welcoming, kind, polite, attentive, generous, thrilling, touching,
    entertaining, engaging, fascinating, incredible, fabulous, heavenly, divine, flawless, splendid, sweet, warm,
    tender, juicy, spacious, comfy, convincing, original, satisfying, inspiring, witty, fine, decent, solid, cool,
    pretty, quick, bright, the best, a pleasure, a joy, a success, a delight, a gem, a masterpiece, a treat, a
    bargain, a blast, a hit, a winner, a good choice, a great experience, a good idea, good value, my favourite, my favorite
  negative: >-
    bad, bad, bad, bad, awful, poor, terrible, boring, slow, disappointing, dull, horrible, rude, dirty, bland, cold,
    noisy, expensive, overpriced, ugly, useless, annoying, broken, stale, weak, confusing, uncomfortable, dreadful,
    unpleasant, tedious, predictable, difficult, hard to use, crowded, stupid, sad, wrong, greasy, flimsy, filthy,
    disgusting, soggy, burnt, tasteless, inedible, dry, salty, cramped, smelly, damp, loud, late, laggy, buggy, clunky,
    unreliable, unhelpful, unfriendly, forgettable, lifeless, wooden, flat, silly, shallow, pointless, painful,
    miserable, mediocre, appalling, pathetic, ridiculous, frustrating, exhausting, unwatchable, unbearable, lousy,
    nasty, gross, messy, tiny, thin, long, tough, overcooked, lukewarm, blurry, rubbish, garbage, shabby, grim,
    sloppy, lazy, tired, worse, the worst, a mess, a waste of time, a waste of money, a disaster, a letdown, a
    problem, a mistake, a nightmare, a joke, a rip-off, a bore, a chore, a disappointment, a flop, a shame, a pain
feelings:
  positive: happy, pleased, impressed, satisfied, glad, delighted, thrilled, hooked, moved, convinced, a fan, amazed
  negative: disappointed, bored, sorry, unhappy, annoyed, upset, frustrated, let down, angry, sick, confused
nouns:
  positive: fun, charm, joy, flavor, flavour, value, help, taste, heart, laughs, chemistry, character, atmosphere
  negative: problems, complaints, issues, regrets, trouble, faults, flaws, bugs, delays, hassle, noise, mistakes
# What a person does to a thing, and what a thing does: each as it stands after “didn't”, and in the past.
reactions:
  positive: like/liked, like/like, love/loved, love/love, enjoy/enjoyed, recommend/recommend, adore/adored, appreciate/appreciated
  negative: hate/hated, hate/hate, dislike/disliked, regret/regret, fault/resent, complain about/complained about
deeds:
  positive: >-
    work/works, impress me/impressed me, help/helped, last/lasts for days, deliver/delivered, make sense/makes sense,
    live up to the hype/lived up to the hype, make me laugh/made me laugh, hold my attention/held my attention, work
    well/works perfectly, taste good/tasted great, win me over/won me over, fit/fits perfectly, shine/shines, pay
    off/paid off, feel right/felt right, meet my expectations/exceeded my expectations, get better/got better
  negative: >-
    disappoint/disappointed, fail/failed, break/broke, crash/crashes, let me down/let me down, bore me/bored me,
    drag/dragged, freeze/keeps freezing, leak/leaks, die/died, fall apart/fell apart, fall flat/fell flat, smell/smelled,
    stink/stank, suck/sucks, ruin it/ruined it, spoil it/spoiled it, lag/lags, hurt/hurts, bother me/bothered me, stop
    working/stopped working, feel cheap/felt cheap, put me to sleep/put me to sleep, get old/got worse, give me
    trouble/gave me trouble, take long/took forever
sayings:
  positive: >-
    I couldn't put it down, I can't stop listening, we couldn't stop laughing, I can't wait to go back, I can't
    recommend it enough, couldn't be happier, it couldn't be better, I couldn't ask for more, you can't go wrong, never
    a dull moment, I've never had better, I have never been happier, nothing to complain about, I can't complain, not a
    single complaint, nothing went wrong, I wouldn't change a thing, I didn't want it to end, don't miss it, we had a
    great time, we had a wonderful day, I'd go again, we will be back, I would buy it again, highly recommended, five
    stars, worth every penny, it blew me away, it made my day, it grew on me, I fell in love with it, the kids loved it,
    I laughed all the way through, best meal in years, it works like a charm, I slept like a baby, what a lovely
    surprise, money well spent, I smiled all day, it won me over, better than I expected, not as bad as I feared,
    not half bad, not too shabby, nothing beats it, I never get tired of it, everyone had fun, I ended up loving it,
    it turned out great, a must see, it does the job, well done, beautifully written, well made, I enjoyed every minute
  negative: >-
    I couldn't finish it, I can't stand it, never again, I won't be back, we will never go there again, I would not
    buy it again, don't bother, don't waste your money, do not buy this, avoid it, stay away, save your money, I want
    my money back, I want a refund, I sent it back, I returned it, I fell asleep, we walked out, we left early, I gave
    up halfway, it couldn't be worse, I've never been so bored, nothing worked, nothing to like, nothing happens, not
    for me, not my cup of tea, not what I hoped for, not as good as I expected, worse than I expected, I expected
    better, I didn't laugh once, I couldn't sleep, nobody helped us, no one cared, we waited an hour, one star, it
    made me sick, it went downhill, it goes nowhere, what a waste, I wasted my evening, worst meal ever, we had a
    terrible time, it rained all day, it barely works, it won't charge, I didn't care about anyone, I ended up hating
    it, it turned out awful, badly written, poorly made, it tasted like cardboard, it gave me a headache, a total failure
