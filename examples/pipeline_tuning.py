"""Tune a scikit-learn pipeline: which steps it has, and the parameters of those steps.

Needs scikit-learn, which ships the data. Run it with `python examples/pipeline_tuning.py`.
"""

from sklearn.datasets import load_diabetes
from sklearn.decomposition import PCA
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVR

from ltga.engine import Integer, Real, Term, solve

# The search would overfit whatever it is scored on, so the last word goes to rows it never saw.
train, test, train_targets, test_targets = train_test_split(
    *load_diabetes(return_X_y=True, scaled=False), random_state=1
)

VARIABLES = {
    "scaler": [StandardScaler(), MinMaxScaler()],
    "reduce": bool,
    "components": Integer(2, 9, when={"reduce": [True]}),
    "kernel": ["linear", "rbf", "poly"],
    "C": Real(1e-2, 1e3, log=True),
    "epsilon": Real(0, 50),
    "gamma": Real(1e-4, 10, log=True, when={"kernel": ["rbf", "poly"]}),
    "degree": Integer(2, 4, when={"kernel": ["poly"]}),
}
# A steep polynomial with a large C takes minutes to fit, so it is never tried.
CONSTRAINTS = [
    Term(["C", "gamma", "degree"], violations=lambda C, gamma, degree: C * gamma**degree - 10)
]


def pipeline(scaler, reduce: bool, components: int = 0, **parameters) -> Pipeline:
    return make_pipeline(scaler, PCA(components) if reduce else None, SVR(**parameters))


def score(options: dict) -> float:
    return cross_val_score(pipeline(**options), train, train_targets, cv=3).mean()


def report(title: str, model: Pipeline) -> None:
    print(f"{title}: held-out R2 {model.fit(train, train_targets).score(test, test_targets):.3f}")


if __name__ == "__main__":
    result = solve(score, variables=VARIABLES, constraints=CONSTRAINTS, max_evaluations=100, seed=1)
    print(result)
    print(result.best_values)
    report("tuned", pipeline(**result.best_values))
    report("default", pipeline(StandardScaler(), reduce=False))
