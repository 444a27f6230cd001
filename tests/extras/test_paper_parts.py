import numpy as np
import pandas as pd
import pytest
import torch

from ballvision import Detections
from ballvision.nets.boosting import boost, haar_kernels
from ballvision.nets.building import build
from ballvision.nets.color import best_range
from ballvision.nets.yolo_targets import assign, cluster_anchors, eiou_loss, fitting_anchors
from ballvision.papers import zhao
from ballvision.papers.catalog import RECIPES
from ballvision.papers.laptop import for_a_laptop
from ballvision.planning.clique import backtrack, maximum_clique
from ballvision.study import grouping
from ballvision.study.tables import greatest_distance
from ballvision.training.paper_schedule import PaperSchedule
from ballvision.training.paper_task import PaperTask


def test_the_yolos_have_the_papers_sizes():
    def count(name):
        with torch.device("meta"):
            return sum(each.numel() for each in build(RECIPES[name], ["ball"]).parameters())

    assert count("yolov5s") == pytest.approx(7.0e6, rel=0.02)
    assert 1 - count("yolov5s-z") / count("yolov5s") == pytest.approx(0.42, abs=0.05)
    assert 4 * count("yolov3") == pytest.approx(246.3e6, rel=0.01)
    assert count("yolov3-mobilenet") == count("yolov3-mobilenet-shortcuts") < 0.56 * count("yolov3")


def test_anchors_settle_on_the_sizes_that_occur():
    sizes = np.repeat([[80.0, 60], [10, 10], [30, 31]], [30, 50, 40], axis=0)
    assert cluster_anchors(sizes, 3).tolist() == [[10, 10], [30, 31], [80, 60]]


def test_a_ball_gets_three_cells_but_none_outside_and_always_an_anchor():
    boxes = torch.tensor([[6.0, 18, 14, 26], [0, 0, 2, 2]])
    fits = fitting_anchors(boxes, torch.tensor([[[10.0, 10], [50, 50]]]))
    found = zip(*(each.tolist() for each in assign(boxes, fits[:, 0], 8, (8, 8))), strict=True)
    assert set(found) == {(0, 0, 2, 1), (0, 0, 2, 0), (0, 0, 3, 1), (1, 0, 0, 0)}


def test_eiou_adds_the_error_of_each_side():
    wanted = torch.tensor([[0.0, 0, 4, 4]] * 2)
    loss = eiou_loss(torch.tensor([[0.0, 0, 4, 4], [1, 0, 3, 4]]), wanted)
    assert loss.tolist() == pytest.approx([0, 0.5 + 0.25], abs=1e-5)


def test_zhaos_rate_warms_up_and_falls_to_a_hundredth():
    schedule = PaperSchedule(learning_rate=0.01, warm_up_steps=10, rates=zhao.ABLATION[0].optimizer)
    rates = [schedule.rate_at(step, step / 10_000, []) for step in (50, 100, 10_000)]
    assert rates == pytest.approx([0.005, 0.01, 0.0001], rel=0.02)


def test_a_red_range_runs_through_hue_zero_and_spares_the_floor():
    ball, rest = np.zeros((2, 45, 32, 32))
    ball[[0, 1, 44], 25, 20], rest[3:42, 25, 20], rest[0, 5, 20] = 10, 100, 100
    inside = best_range(ball, rest)
    assert inside[ball > 0].all() and not inside[rest > 0].any()


def test_a_boosted_stage_meets_both_rates():
    torch.manual_seed(0)
    kernels = haar_kernels()
    balls, others = torch.randn(2, 300, 256)
    balls += torch.linspace(-0.2, 0.2, 256)
    stage = boost(balls, others, kernels, 0.99, 0.2)
    passed = [
        (((each @ stage.kernels.T > stage.cuts) * stage.gains).sum(1) >= stage.least).float().mean()
        for each in (balls, others)
    ]
    assert passed[0] >= 0.99 and passed[1] <= 0.2 and len(stage.cuts) > 1


def test_a_far_lucky_hit_is_no_recognition_distance():
    recall = pd.DataFrame([[0, 1, 0.6, 0.1, 1], [0, 0, 0, 0, 0]], columns=list("abcde"))
    assert greatest_distance(recall, dict(zip("abcde", range(1, 6), strict=True))).tolist() == [
        3,
        0,
    ]


def test_the_exact_searches_equal_networkx_and_the_pointer_beats_degree():
    net, _ = grouping.train_pointer(np.random.default_rng(0), [10, 20], 60)
    graphs = grouping.random_graphs(np.random.default_rng(1), 40, 30)
    rows = pd.DataFrame(grouping.compare(net, graphs)).set_index("method")
    assert rows.exact["backtracking"] == rows.exact["colour bound"] == 1
    assert rows.accuracy["pointer + backtracking"] > rows.accuracy["degree + backtracking"]
    assert max(map(len, net.propose(torch.tensor(graphs).float()))) <= 15
    assert len(backtrack(graphs[0], [])) == 0 < len(maximum_clique(graphs[0]))


def test_a_collapsed_box_leaves_the_gradients_finite():
    net = build(RECIPES["yolov5s-shufflenet"], ["ball"], pretrained=False)
    for head in net.heads:
        head.bias.data.view(3, -1)[:, 2:4] = -30
    truths = [Detections.certain([[20, 20, 44, 44]], ["ball"])] * 2
    pixels = torch.randint(255, (2, 64, 64, 3), dtype=torch.uint8)
    sum(net.losses(pixels, truths).values()).backward()
    assert all(each.grad.isfinite().all() for each in net.heads.parameters())


@pytest.mark.parametrize(("name", "freezes"), [("yolov5s-ghost", True), ("unet-resnet18", False)])
def test_a_short_run_from_random_weights_freezes_batch_norm_halfway(name, freezes):
    recipe = for_a_laptop(RECIPES[name])
    task = PaperTask(build(recipe, ["ball"], pretrained=False)).train()
    norms = [each for each in task.modules() if isinstance(each, torch.nn.BatchNorm2d)]
    for progress, is_frozen in ((0.49, False), (0.5, freezes)):
        PaperSchedule(rates=recipe.optimizer).set_mode(task, progress)
        assert {each.training for each in norms} == {not is_frozen}
