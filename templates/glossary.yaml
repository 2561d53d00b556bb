# A lesson shows one of these where it writes [words](?term), or [term](?).
activation: A function that bends each number, such as tanh, which squeezes it to between −1 and 1.
batch: Several sentences that go through the network side by side, as one array.
bias: A learned number that is added after the weighted sum.
bptt: Backpropagation through time. The chain rule, applied backward along the unfolded steps.
cell: The small network that is run once for each word.
cell state: An LSTM's second memory, C. Each step only scales it and adds to it.
decoder: The half of a translator that writes the answer, a word at a time.
dense layer: A matrix times the input, plus a bias, then an activation.
dropout: Setting a random part of some numbers to zero during training, so that the model cannot lean on any one.
embedding: A table with a learned vector for each word. A word's id is the number of its row.
encoder: The half of a translator that reads the sentence, and hands on only its last state.
feature: One of the numbers in the vector that stands for a word.
forget gate: How much of the cell state is kept at this step, from 0 (none) to 1 (all).
gate: A vector of numbers between 0 and 1 that decides how much of another vector gets through.
gradient: How much the loss would change if this number rose a little.
gru: A cell with two gates, which choose how much of the old state to keep and to use.
loss: One number for how wrong an answer is. Training makes it smaller.
lstm: A cell with three gates and a second memory, the cell state.
mask: A list of which steps are real. At the others, the state is handed on unchanged.
one-hot: A vector of zeros, with a single 1 at the word's id.
padding: Zeros that fill a short sentence up to the length of the others.
parameter: One learned number, in a weight matrix or a bias.
softmax: Turns a list of scores into probabilities that add up to 1.
state: H, the vector that a cell hands from one word to the next. It is all that the network remembers.
step: One turn of the cell, which reads one word.
teacher forcing: In training, giving the decoder the right previous word, whatever it said itself.
unit: One number of the state.
weight: A learned matrix. Reading never changes it; training does.
RMSE: The root of the mean squared error. A forecast's typical miss, in the data's own units.
