"""The head trained on the pooled sources, with no adaptation."""

from torch import Tensor
from torch.nn.functional import cross_entropy

from sentishift.methods.batches import Batch
from sentishift.methods.loop import Learner


class SourceOnly(Learner):
    def losses(self, batch: Batch) -> dict[str, Tensor]:
        return {"task": cross_entropy(self.head(batch.source), batch.labels)}
