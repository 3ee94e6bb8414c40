"""Find how accurate a random forest can be at each size, on handwritten digits.

Needs scikit-learn, which ships the data. Run it with `python examples/accuracy_and_size.py`.
"""

from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

from ltga.engine import Integer, Real, solve

train, check, train_labels, check_labels = train_test_split(
    *load_digits(return_X_y=True), train_size=800, random_state=0
)
VARIABLES = {
    "n_estimators": Integer(1, 40, log=True),
    "max_leaf_nodes": Integer(4, 200, log=True),
    "max_features": Real(0.05, 0.5),
    "criterion": ["gini", "entropy"],
    "bootstrap": bool,
}


def measure(values: dict) -> dict[str, float]:
    forest = RandomForestClassifier(**values, random_state=0).fit(train, train_labels)
    return {
        "accuracy": forest.score(check, check_labels),
        "nodes": sum(tree.tree_.node_count for tree in forest.estimators_),
    }


if __name__ == "__main__":
    objectives = {"accuracy": "maximize", "nodes": "minimize"}
    result = solve(measure, variables=VARIABLES, objectives=objectives, max_evaluations=80, seed=1)
    print(result)
    for trial in result.front:
        accuracy, nodes = trial.fitness
        print(f"accuracy {accuracy:.3f} with {nodes:5.0f} nodes: {trial.values}")
