# Fits the models in a JSON file of jobs to R's own example data, and prints the results as JSON.
# Each data set is written into the file's folder, for the other side to read.
suppressMessages({library(lmerTest); library(ordinal); library(jsonlite)})
options(contrasts = c("contr.treatment", "contr.treatment"))
path <- commandArgs(TRUE)
results <- lapply(fromJSON(path, simplifyVector = FALSE), function(job) {
  rows <- get(job$data)
  write.csv(rows, file.path(dirname(path), paste0(job$data, ".csv")), row.names = FALSE)
  formula <- as.formula(job$formula)
  fit <- suppressMessages(switch(job$fitter,
    clm = clm(formula, data = rows, link = job$link),
    clmm = clmm(formula, data = rows, link = job$link),
    lmer = lmer(formula, rows),
    lmer_ml = lmer(formula, rows, REML = FALSE)
  ))
  table <- coef(summary(fit))
  list(
    loglik = as.numeric(logLik(fit)), terms = I(rownames(table)), estimate = I(table[, 1]), se = I(table[, 2]),
    df = if ("df" %in% colnames(table)) I(table[, "df"]),
    levels = lapply(Filter(is.factor, rows), levels)
  )
})
cat(toJSON(results, digits = 10, auto_unbox = TRUE, null = "null"))
