"""What a model went by: attention, Grad-CAM, saliency, and importance by joint and by time."""
