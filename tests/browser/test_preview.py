import ballvision
from ballvision import Detections
from ballvision.ranging.calibration import Calibration
from ballvision.robot.interfaces import Look
from ballvision.robot.kinematics import Pose
from ballvision.robot.pilot import Lookout
from ballvision.robot.preview import serving


def test_the_page_follows_the_robot(page, victims, tmp_path):
    found = ballvision.load("rescue")(victims.image)
    balls = Detections(found.xyxy, found.confidence, [found.label[0], "<img src=x>"])
    lookout = Lookout(Calibration.from_view((640, 480), 1.1, 0.1, 0.251))
    with serving("127.0.0.1", 0) as preview:
        page.goto(preview.address)
        page.get_by_text("starting").wait_for()
        for frame in range(3):
            preview.show(lookout.see(Look(frame / 30, victims.image, balls), Pose()), "approaching")
        page.get_by_text("approaching").wait_for()
        page.wait_for_function("document.querySelector('img').naturalWidth == 640")
        assert "frames a second" in page.inner_text("#status")
        assert "<img src=x>: 0.30 m" in page.inner_text("ul") and page.locator("img").count() == 1
        page.screenshot(path=tmp_path / "preview.png")
    page.get_by_text("does not answer").wait_for()
