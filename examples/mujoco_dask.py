#!/usr/bin/env python3
"""Spreads the rendering of a MuJoCo trajectory over Dask workers, and checks it against one process.

    MUJOCO_GL=egl firefly run python examples/mujoco_dask.py
"""

# mypy: disable-error-code="import"
import argparse
import os
import sys
from typing import Any

import mujoco
import numpy
from dask.distributed import Client, LocalCluster
from OpenGL import GL

SCENE = """
<mujoco>
  <asset>
    <texture name="grid" type="2d" builtin="checker" width="64" height="64" rgb1=".2 .3 .4" rgb2=".6 .6 .6"/>
    <material name="grid" texture="grid" texrepeat="8 8" reflectance=".2"/>
  </asset>
  <worldbody>
    <light pos="0 -1 3" dir="0 .3 -1"/>
    <camera name="side" pos="0 -2.5 1.2" xyaxes="1 0 0 0 .3 1"/>
    <geom type="plane" size="2 2 .1" material="grid"/>
    <body pos="0 0 1" euler="30 40 0"><freejoint/><geom type="box" size=".2 .2 .2" rgba=".9 .3 .2 1"/></body>
    <body pos=".1 0 1.6"><freejoint/><geom size=".15" rgba=".2 .8 .3 1"/></body>
  </worldbody>
</mujoco>
"""


def simulate(frames: int) -> list[Any]:
    model = mujoco.MjModel.from_xml_string(SCENE)
    data = mujoco.MjData(model)
    poses = []
    for _ in range(frames):
        mujoco.mj_step(model, data, nstep=10)
        poses.append(data.qpos.copy())
    return poses


def render(poses: list[Any]) -> Any:
    """One task. It makes its own context, because a context belongs to one thread."""
    model = mujoco.MjModel.from_xml_string(SCENE)
    data = mujoco.MjData(model)
    frames = []
    with mujoco.Renderer(model, height=240, width=320) as renderer:
        if not GL.glGetString(GL.GL_RENDERER).startswith(b"Firefly"):
            raise RuntimeError("Another driver answered: start this with `firefly run`")
        for pose in poses:
            data.qpos[:] = pose
            mujoco.mj_forward(model, data)
            renderer.update_scene(data, camera="side")
            frames.append(renderer.render())
    return numpy.stack(frames)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--frames", type=int, default=64)
    parser.add_argument("--workers", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--chunk", type=int, default=16, help="frames in a task")
    arguments = parser.parse_args()
    poses = simulate(arguments.frames)
    alone = render(poses)

    # The workers are the parallelism, so each renders on its own thread. They inherit the rest.
    os.environ["FIREFLY_THREADS"] = "0"
    chunks = [poses[start:start + arguments.chunk] for start in range(0, len(poses), arguments.chunk)]
    with LocalCluster(n_workers=arguments.workers, threads_per_worker=1, dashboard_address=None) as cluster:
        with Client(cluster) as client:
            spread = numpy.concatenate(client.gather(client.map(render, chunks)))

    same = numpy.array_equal(spread, alone)
    verdict = "the same bits as" if same else "DIFFERENT from"
    print(f"{len(spread)} frames from {arguments.workers} workers: {verdict} one process")
    return int(not same)


if __name__ == "__main__":
    sys.exit(main())
