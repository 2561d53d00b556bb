# A lesson shows one of these where it writes [words](?term), or [term](?).
activation: A function that bends each number, such as tanh, which squeezes it to between −1 and 1.
attention: A way to look back. Each earlier state gets a score, and they are blended by the softmax of the scores.
batch: Several sentences that go through the network side by side, as one array.
beam search: Keeping the few likeliest beginnings of an answer at each step, and not only the likeliest one.
bias: A learned number that is added after the weighted sum.
bit: A measure of surprise. A token that was given a probability of ½ costs 1 bit, and one of ¼ costs 2.
BPTT: Backpropagation through time. The chain rule, applied backward along the unfolded steps.
cell: The small network that is run once for each word.
cell state: An LSTM's second memory, C. Each step only scales it and adds to it.
decoder: The half of a translator that writes the answer, a word at a time.
Dense layer: A matrix times the input, plus a bias, then an activation.
dropout: Setting a random part of some numbers to zero during training, so that the model cannot lean on any one.
eigenvalue: The factor by which one step multiplies a small nudge of the state, along one direction. Under 1 in size, the nudge fades.
embedding: A table with a learned vector for each word. A word's id is the number of its row.
encoder: The half of a translator that reads the sentence, and hands on its last state.
feature: One of the numbers in the vector that stands for a word.
fixed point: A state that one more step leaves where it is.
forget gate: How much of the cell state is kept at this step, from 0 (none) to 1 (all).
gate: A vector of numbers between 0 and 1 that decides how much of another vector gets through.
gradient: How much the loss would change if this number rose a little.
greedy: Always taking the top guess.
GRU: A cell with two gates, which choose how much of the old state to keep and to use.
language model: A network that reads a text, and after each token gives a probability to every possible next one.
loss: One number for how wrong an answer is. Training makes it smaller.
LSTM: A cell with three gates and a second memory, the cell state.
mask: A list of which steps are real. At the others, the state is handed on unchanged.
n-gram: A language model that only counts which token followed the last n − 1 in its training text.
one-hot: A vector of zeros, with a single 1 at the word's id.
padding: Zeros that fill a short sentence up to the length of the others.
parameter: One learned number, in a weight matrix or a bias.
perplexity: 2 to the power of the mean bits. The model is as unsure as if it chose among so many tokens at each step.
probe: A weighted sum of the state, fitted to tell some number or label. It shows what can be read from the state.
saddle: A fixed point that draws states in along some directions, and pushes them away along others.
softmax: Turns a list of scores into probabilities that add up to 1.
state: H, the vector that a cell hands from one word to the next. It is all that the network remembers.
step: One turn of the cell, which reads one word.
teacher forcing: In training, giving the decoder the right previous word, whatever it said itself.
temperature: What the scores are divided by before a token is drawn. Below 1 it favours the top guesses; above 1, the rest.
token: One piece of a text, as a network reads it. It may be a word, a part of one, or a character.
unit: One number of the state.
weight: A learned matrix. Reading never changes it; training does.
RMSE: The root of the mean squared error. A forecast's typical miss, in the data's own units.
