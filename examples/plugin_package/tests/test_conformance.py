from framework import component, testing


def test_the_suite():
    testing.check_suite(component("suites", "waves"))


def test_the_representation():
    testing.check_representation(component("representations", "quantiles", count=3))


def test_the_clusterer():
    testing.check_clusterer(component("clusterers", "farthest"))


def test_the_optimizer():
    testing.check_optimizer(component("optimizers", "climber"))


def test_the_analysis():
    testing.check_analysis(component("analyses", "difficulty"))
