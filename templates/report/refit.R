# Fits the models of this report in R, from the exported answers in model_data/, and tests the contrasts
# that the findings cite. Each stands beside Soundalike's result by R's method, and as the report concludes.
#
#   Rscript refit.R              every model
#   Rscript refit.R NAME ...     only these
#   source("refit.R")            from this folder; the fits are left in the list `models`
#
# Needs the packages ordinal and lmerTest.

suppressPackageStartupMessages({
  library(ordinal)
  library(lmerTest)
})
if (!l10n_info()[["UTF-8"]]) invisible(Sys.setlocale("LC_CTYPE", "C.UTF-8"))
options(contrasts = c("contr.treatment", "contr.treatment"), width = 160)
# A residual variance for each speaker set is a random effect with one row to each of its levels.
options(lmerControl = list(
  check.nobs.vs.nlev = "ignore", check.nobs.vs.nRE = "ignore", check.nobs.vs.rankZ = "ignore"
))

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
run_by_rscript <- sys.nframe() == 0 && length(script) == 1
folder <- if (run_by_rscript) dirname(gsub("~+~", " ", script, fixed = TRUE)) else "."
wanted <- if (run_by_rscript) commandArgs(trailingOnly = TRUE) else character()
models <- list()

read_rows <- function(name, columns, types, factors) {
  rows <- read.csv(
    file.path(folder, "model_data", paste0(name, ".csv")),
    header = FALSE, skip = 1, col.names = columns, check.names = FALSE,
    colClasses = types, na.strings = "", encoding = "UTF-8"
  )
  for (column in columns[types == "character"]) {
    # An apostrophe guards text that a spreadsheet would take for a formula.
    rows[[column]] <- factor(sub("^'(?=[\\s']*[=+@-])", "", rows[[column]], perl = TRUE))
  }
  for (entry in factors) rows[[entry$column]] <- factor(rows[[entry$column]], levels = entry$levels)
  rows
}

fit_model <- function(fitter, formula, rows, link) {
  if (fitter %in% c("lm", "lmer")) return(eval(call(fitter, formula, data = quote(rows))))
  response <- all.vars(formula)[1]
  rows[[response]] <- factor(rows[[response]], ordered = TRUE)
  if (fitter == "clm") return(eval(call(fitter, formula, data = quote(rows), link = link)))
  # At its default tolerance, clmm's standard errors can be a few percent off when the variances are large.
  eval(call(fitter, formula, data = quote(rows), link = link, control = quote(clmm.control(gradTol = 1e-8))))
}

# `weights` has a number for each column of the model matrix, those that R drops as redundant included.
test_contrast <- function(model, weights) {
  if (inherits(model, "lmerMod")) {
    test <- contest1D(model, weights[names(fixef(model))])
    return(c(test[["Estimate"]], test[["Std. Error"]], test[["df"]], test[["Pr(>|t|)"]]))
  }
  # An ordinal model's thresholds take the place of the intercept, which is minus their mean.
  thresholds <- names(model[["alpha"]])
  weights[thresholds] <- -weights[["(Intercept)"]] / length(thresholds)
  estimates <- na.omit(coef(model))
  weights <- weights[names(estimates)]
  estimate <- sum(weights * estimates)
  se <- sqrt(drop(weights %*% vcov(model)[names(estimates), names(estimates)] %*% weights))
  df <- if (inherits(model, "lm")) df.residual(model) else Inf
  c(estimate, se, df, 2 * pt(-abs(estimate / se), df))
}

print_contrast <- function(contrast, model, columns) {
  cat("\n", contrast$label, "\n", sep = "")
  places <- match(contrast$coefficients, gsub("`", "", columns))
  stopifnot(!anyNA(places))
  weights <- setNames(replace(numeric(length(columns)), places, contrast$weights), columns)
  in_r <- tryCatch(test_contrast(model, weights), error = function(problem) {
    cat("R gives no test:", conditionMessage(problem), "\n")
    rep(NA, 4)
  })
  results <- list(
    "R" = in_r,
    "Soundalike, same method" = contrast$same_method,
    "Soundalike, as concluded" = contrast$concluded
  )
  cat(sprintf("  %-24s %10s %9s %7s %10s\n", "", "estimate", "SE", "df", "p"))
  for (source in names(results)) {
    result <- results[[source]]
    cat(sprintf("  %-24s %10.4f %9.4f %7.1f %10.3g\n", source, result[1], result[2], result[3], result[4]))
  }
  if (contrast$tests > 1) {
    cat(sprintf("  The report gives Holm's p, adjusted for %d tests: %.3g\n", contrast$tests, contrast$holm_p))
  }
}

refit <- function(name, fitter, formula, link, columns, types, factors, loglik, contrasts, reasons) {
  if (length(wanted) && !name %in% wanted) return(invisible())
  cat("\n====", name, "====\n")
  rows <- read_rows(name, columns, types, factors)
  formula <- as.formula(formula)
  try({
    model <- fit_model(fitter, formula, rows, link)
    models[[name]] <<- model
    print(summary(model), correlation = FALSE)
    here <- if (fitter == "lm") logLik(model, REML = TRUE) else logLik(model)
    cat(sprintf("Log-likelihood of %s in R: %.4f", name, here))
    cat(if (is.na(loglik)) "\n" else sprintf("; in Soundalike: %.4f\n", loglik))
    for (contrast in contrasts) print_contrast(contrast, model, colnames(model.matrix(nobars(formula), rows)))
    for (reason in reasons) cat("", strwrap(reason, 100), sep = "\n")
  })
  invisible()
}
