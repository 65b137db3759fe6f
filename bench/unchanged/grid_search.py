"""A scikit-learn program that knows nothing of lexatlas: grid_search.py TRAIN TEST JOBS"""

import sys

from sklearn.datasets import load_svmlight_files
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

X, y, X_test, y_test = load_svmlight_files(sys.argv[1:3])
for rows in (X, X_test):  # scikit-learn's SVC refuses the 64-bit indices that its reader gives.
    rows.indices, rows.indptr = rows.indices.astype("int32"), rows.indptr.astype("int32")
search = GridSearchCV(SVC(), {"C": [0.5, 2]}, cv=3, n_jobs=int(sys.argv[3])).fit(X, y)
print("scores", *search.cv_results_["mean_test_score"], search.score(X_test, y_test))
