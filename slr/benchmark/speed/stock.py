"""The baseline for load: a sign demo as Gradio's streaming guide builds one, with MediaPipe and no classifier."""

import gradio as gr
import numpy as np

from slr.tracking.reference import ReferenceTracker


def _track(stamp: float, pixels: np.ndarray, tracker: ReferenceTracker | None) -> tuple[float, list, ReferenceTracker]:
    """It returns only points and the frame's time, which spares it drawing and sending a picture."""
    tracker = tracker or ReferenceTracker()
    return stamp, [points.round(1).tolist() for points in tracker.update(pixels)], tracker


if __name__ == "__main__":
    with gr.Blocks(analytics_enabled=False) as app:
        camera, points, tracker = gr.Image(sources=["webcam"], streaming=True), gr.JSON(), gr.State()
        camera.stream(
            _track,
            [gr.Number(), camera, tracker],
            [gr.Number(), points, tracker],
            stream_every=1 / 15,
            time_limit=None,
            concurrency_limit=None,
        )
    app.launch(server_name="127.0.0.1", ssr_mode=False)
