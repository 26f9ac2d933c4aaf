# Fits the jobs of the JSON file that is named first, and prints what each one gave.
suppressMessages({
  library(ordinal)
  library(lmerTest)
  library(emmeans)
})
emm_options(lmer.df = "satterthwaite")

fit_job <- function(job) {
  data <- read.csv(job$table, stringsAsFactors = TRUE)
  formula <- as.formula(job$formula)
  if (job$link == "identity") {
    tight <- lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-9))
    fit <- lmer(formula, data, REML = job$reml, control = tight)
  } else {
    data$y <- factor(data$y)
    fit <- clmm(formula, data, link = job$link)
  }
  table <- coef(summary(fit))
  means <- emmeans(fit, ~a, weights = "proportional", data = data)
  within <- if (grepl("b/a", job$formula, fixed = TRUE)) "b"
  list(
    loglik = as.numeric(logLik(fit)),
    terms = rownames(table), estimate = table[, "Estimate"], se = table[, "Std. Error"],
    sd = unlist(lapply(VarCorr(fit), function(term) as.list(unname(attr(term, "stddev")))), FALSE),
    modes = as.list(ranef(fit)$listener[[1]]),
    contrasts = as.data.frame(pairs(means, by = within))
  )
}

jobs <- jsonlite::fromJSON(commandArgs(TRUE)[1], simplifyDataFrame = FALSE)
cat(jsonlite::toJSON(suppressMessages(lapply(jobs, fit_job)), auto_unbox = TRUE, digits = NA))
