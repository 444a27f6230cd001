from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ballvision.planning.clique import backtrack, densest_group, maximum_clique, near_graph

places = st.lists(st.tuples(st.integers(-9, 9), st.integers(-9, 9)), max_size=9)


@given(places)
def test_both_searches_find_a_largest_clique(points):
    graph = near_graph(points)
    cliques = [
        list(chosen)
        for size in range(len(points) + 1)
        for chosen in combinations(range(len(points)), size)
        if all(graph[pair] for pair in combinations(chosen, 2))
    ]
    for found in (backtrack(graph), maximum_clique(graph)):
        assert found in cliques and len(found) == len(cliques[-1])


def test_the_densest_group_is_the_heap():
    assert densest_group([(9, 9), (0, 0), (0.1, 0), (-9, 9), (0, 0.2)]) == [1, 2, 4]
    assert densest_group(np.zeros((300, 2))) == list(range(300))
