"""Gu et al.'s pointer network, which points at the vertices of a large clique one by one."""

import torch
from torch import Tensor, nn

_WIDTH = 32


def _share(graphs: Tensor, among: Tensor) -> Tensor:
    """For each vertex, the share of `among` that it is joined to."""
    return (graphs @ among[..., None])[..., 0] / among.sum(1, keepdim=True).clamp(1)


class PointerNet(nn.Module):
    """Graphs are float adjacency matrices, (graphs, vertices, vertices), of any size.

    The paper embeds each matrix row as it is, which ties the net to one size and one numbering of
    the vertices. Ours reads counts that depend on neither.
    """

    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.LSTM(2, _WIDTH, batch_first=True)
        self.decoder = nn.LSTMCell(_WIDTH, _WIDTH)
        self.key, self.query = nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, _WIDTH)
        self.context, self.score = nn.Linear(2, _WIDTH), nn.Linear(_WIDTH, 1)

    def _counts(self, graphs: Tensor, left: Tensor) -> Tensor:
        """Each vertex's edges and triangles among those `left`, around their means."""
        within = graphs * left[:, None]
        triangles = ((within @ graphs) * within).sum(2) / left.sum(1, keepdim=True).clamp(1) ** 2
        counts = torch.stack([_share(graphs, left), 4 * triangles], 2)
        means = (counts * left[..., None]).sum(1) / left.sum(1, keepdim=True).clamp(1)
        return 8 * (counts - means[:, None])

    def forward(
        self, graphs: Tensor, answers: Tensor | None = None, rank: int = 0
    ) -> tuple[Tensor, Tensor]:
        """The cliques that it points at, as 0 or 1 for each vertex, and its loss.

        With `answers`, it is led through those cliques in the order that it likes best. Otherwise
        it starts at the vertex that it ranks `rank`. It can only point at what keeps a clique.
        """
        left, rows = torch.ones_like(graphs[:, 0]), torch.arange(len(graphs))
        encoded, (hidden, cell) = self.encoder(self._counts(graphs, left))
        keys, state, last = self.key(encoded), (hidden[0], cell[0]), torch.zeros_like(hidden[0])
        chosen, loss = torch.zeros_like(left), graphs.new_zeros(())
        while (is_open := left.any(1)).any():
            state = self.decoder(last, state)
            attention = (
                keys + self.query(state[0])[:, None] + self.context(self._counts(graphs, left))
            )
            chances = (self.score(attention.tanh())[..., 0] - 1e4 * (1 - left)).log_softmax(1)
            if answers is not None:
                chances = chances - 1e4 * (1 - answers)
                loss = loss - (chances.logsumexp(1) * is_open).mean()
            pointed, rank = chances.topk(rank + 1).indices[:, -1], 0
            chosen[rows[is_open], pointed[is_open]] = 1
            left, last = left * graphs[rows, pointed], encoded[rows, pointed]
        return chosen, loss

    @torch.no_grad()
    def propose(self, graphs: Tensor, starts: int = 6) -> list[list[int]]:
        """At most half of each graph's vertices: its cliques from several starts, largest first."""
        size = graphs.shape[1]
        cliques = torch.stack([self(graphs, rank=rank)[0] for rank in range(min(starts, size))])
        merit = cliques.sum(2, keepdim=True) - 0.01 * torch.arange(len(cliques))[:, None, None]
        best = (cliques * merit).amax(0).topk(size // 2)
        return [ranked[worth > 0].tolist() for worth, ranked in zip(*best, strict=True)]
