from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ballvision.core.errors import InputError
from ballvision.data.places import read_places
from ballvision.planning import route
from ballvision.planning.clique import backtrack, densest_group, maximum_clique, near_graph
from ballvision.planning.route import densest_first, legs_of, nearest_first, shortest_route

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


@given(places.map(lambda points: points[:5]))
def test_a_short_route_is_the_shortest(points):
    least = min(legs_of(points, list(each)).sum() for each in permutations(range(len(points))))
    assert legs_of(points, shortest_route(points)).sum() == pytest.approx(least)
    for order in (shortest_route, nearest_first, densest_first):
        assert sorted(order(points)) == list(range(len(points)))


def test_the_local_search_comes_near_the_shortest(monkeypatch):
    for points in np.random.default_rng(0).integers(-9, 9, (4, 12, 2)):
        least = legs_of(points, shortest_route(points)).sum()
        with monkeypatch.context() as patch:
            patch.setattr(route, "MOST_EXACT", 5)
            found = shortest_route(points)
        assert sorted(found) == list(range(12)) and legs_of(points, found).sum() < 1.01 * least


def test_the_heap_comes_first():
    assert densest_first([(-1, 0), (5, 0), (5.2, 0), (5.1, 0)]) == [1, 3, 2, 0]


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1.5,-2\n0,3",
        "\ufeffBalls\r\n\r\nY;X\r\n-2;1,5\r\n;\r\n3;0\r\n",
        "id\tx (m)\ty_m\na\t1.5\t-2\nb\t0\t3",
        "1.5, -2\n\n0, 3\n",
        "1,500;-2\n0;3",
    ],
)
def test_places_as_people_save_them(tmp_path, text):
    (tmp_path / "balls.csv").write_text(text, encoding="utf-8")
    assert read_places(tmp_path / "balls.csv")[0].tolist() == [[1.5, -2], [0, 3]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\n1,5,2,5", "line 2: more cells"),
        ("1,2\n3,nan", "line 2: expected a number"),
        ("x (cm),y (cm)\n1,2", "in metres"),
    ],
)
def test_doubtful_places_are_refused(tmp_path, text, cause):
    (tmp_path / "balls.csv").write_text(text)
    with pytest.raises(InputError, match=f"balls.csv.*{cause}"):
        read_places(tmp_path / "balls.csv")


def test_the_plan_command(cli, tmp_path):
    (tmp_path / "balls.csv").write_text("x,y\n1,0\n-1.5,0\n4,0\n")
    assert cli("plan", "balls.csv", "--json").lines == [{"route": [1, 0, 2], "length_m": 7}]
    (tmp_path / "balls.csv").write_text("x,y\n" + "1,0\n" * 2001)
    assert "balls.csv: 2001 balls: over the limit" in cli("plan", "balls.csv").stderr
