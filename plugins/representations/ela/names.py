"""The feature groups and their columns, in pflacco's order."""

LEVEL_PERCENTS = (10, 25, 50)
DISPERSION_PERCENTS = (2, 5, 10, 25)

NAMES = {
    "ela_distr": ("skewness", "kurtosis", "number_of_peaks"),
    "ela_meta": (
        "lin_simple.adj_r2",
        "lin_simple.intercept",
        "lin_simple.coef.min",
        "lin_simple.coef.max",
        "lin_simple.coef.max_by_min",
        "lin_w_interact.adj_r2",
        "quad_simple.adj_r2",
        "quad_simple.cond",
        "quad_w_interact.adj_r2",
    ),
    "ela_level": tuple(
        f"{measure}_{percent}"
        for percent in LEVEL_PERCENTS
        for measure in ("mmce_lda", "mmce_qda", "lda_qda")
    ),
    "disp": tuple(
        f"{measure}_{percent:02}"
        for measure in ("ratio_mean", "ratio_median", "diff_mean", "diff_median")
        for percent in DISPERSION_PERCENTS
    ),
    "nbc": (
        "nn_nb.sd_ratio",
        "nn_nb.mean_ratio",
        "nn_nb.cor",
        "dist_ratio.coeff_var",
        "nb_fitness.cor",
    ),
    "ic": ("h_max", "eps_s", "eps_max", "eps_ratio", "m0"),
    "pca": tuple(
        f"{measure}.{matrix}"
        for measure in ("expl_var", "expl_var_PC1")
        for matrix in ("cov_x", "cor_x", "cov_init", "cor_init")
    ),
    "fitness_distance": (
        "fd_correlation",
        "fd_cov",
        "distance_mean",
        "distance_std",
        "fitness_mean",
        "fitness_std",
    ),
}

DEFAULT_GROUPS = tuple(group for group in NAMES if group != "fitness_distance")
