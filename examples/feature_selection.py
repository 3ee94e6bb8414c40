"""Pick the few measurements that tell benign tumours from malignant ones.

Needs scikit-learn, which ships the data. Run it with `python examples/feature_selection.py`.
"""

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_val_score, train_test_split

from ltga.engine import solve

COST_OF_A_FEATURE = 0.002  # in accuracy

data = load_breast_cancer()
# The search would overfit whatever it is scored on, so the last word goes to rows it never saw.
train, test, train_labels, test_labels = train_test_split(
    data.data, data.target, stratify=data.target, random_state=0
)
VARIABLES = dict.fromkeys(data.feature_names.tolist(), bool)


def score(chosen: dict[str, bool]) -> float:
    columns = np.array([chosen[name] for name in VARIABLES])
    if not columns.any():
        return 0.0
    model = LinearDiscriminantAnalysis()
    accuracy = cross_val_score(model, train[:, columns], train_labels, cv=3).mean()
    return float(accuracy - COST_OF_A_FEATURE * columns.sum())


def report(title: str, columns: np.ndarray) -> None:
    model = LinearDiscriminantAnalysis().fit(train[:, columns], train_labels)
    accuracy = model.score(test[:, columns], test_labels)
    print(f"{title}: {columns.sum()} features, held-out accuracy {accuracy:.3f}")


if __name__ == "__main__":
    result = solve(score, variables=VARIABLES, max_evaluations=400, seed=1)
    print(result)
    print(", ".join(name for name, kept in result.best_values.items() if kept))
    report("selected", np.array(result.best_solution, bool))
    report("all", np.ones(len(VARIABLES), bool))
