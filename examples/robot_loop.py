"""A robot's control loop: hear, reason, turn, and act on the news.

Run as: python examples/robot_loop.py [RUN]

The robot here is simulated. For a real one, give Robot's three methods your microphones and your neck.
"""

import sys
from pathlib import Path

from twoears_expert import Listener
from twoears_expert.live import News
from twoears_expert.world import open_world


class Robot:
    def __init__(self):
        self._world = open_world(Path(__file__).with_name("behind_the_head.toml"))
        self.sample_rate, self.head_range_deg = self._world.sample_rate, self._world.head_range_deg

    def senses(self):
        """Up to 0.1 s of (samples, 2) audio at a time, each with where the head really was."""
        while block := self._world.read():
            yield block.audio, block.head_deg

    def turn_to(self, target_deg):
        """Start the motor and return at once. None means stop."""
        self._world.turn_to(target_deg)

    def greet(self, person, azimuth_deg):
        print(f"Hello, {person} at {azimuth_deg:+.0f} degrees.")


def control(robot, run=None):
    greeted = set()

    def act_on(items):
        for item in items:
            if item["type"] == "turn_request":
                robot.turn_to(item["to_deg"])
            elif item["type"] == "person" and item["azimuth_deg"] is not None and item["id"] not in greeted:
                greeted.add(item["id"])
                robot.greet(item["id"], item["azimuth_deg"])

    # Leaving the block, even by Ctrl-C, leaves a run that opens.
    with Listener(robot.sample_rate, robot.head_range_deg, run=run) as listener:
        news = News(listener)
        for audio, head_deg in robot.senses():
            listener.step(audio, head_deg)
            act_on(news.update())
        listener.finish()
        act_on(news.update())


if __name__ == "__main__":
    control(Robot(), *sys.argv[1:2])
