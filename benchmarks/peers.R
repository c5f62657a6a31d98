# The R side of each race: Rscript peers.R JOB IN.csv OUT.csv. Prints the CPU seconds of the work alone.
arguments <- commandArgs(trailingOnly = TRUE)
given <- read.csv(arguments[2])

jobs <- list(
  farrington = list("surveillance", function() {
    dates <- as.Date(unique(given$date))
    counts <- sts(matrix(given$deaths, length(dates)), epoch = as.numeric(dates), epochAsDate = TRUE)
    control <- list(
      range = tail(seq_along(dates), 156), b = 5, w = 3, noPeriods = 10, pastWeeksNotIncluded = 26, alpha = 0.025,
      weightsThreshold = 2.58, pThresholdTrend = 1, thresholdMethod = "nbPlugin", glmWarnings = FALSE
    )
    c(upperbound(farringtonFlexible(counts, control)))
  }),
  glrnb = list("surveillance", function() {
    c(sapply(split(given$deaths, given$series), function(deaths) {
      # The threshold is out of reach, so that the statistic is never reset and any threshold can be applied later.
      control <- list(range = tail(seq_along(deaths), 52), c.ARL = 1e6, mu0 = list(S = 2, trend = TRUE, refit = FALSE),
                      alpha = NULL, change = "intercept", dir = "inc", ret = "value")
      upperbound(glrnb(sts(deaths, frequency = 52), control))
    }))
  }),
  dlnm = list("dlnm", function() {
    c(sapply(split(given, given$series), function(days) with(days, {
      knots <- quantile(temperature, c(0.1, 0.75, 0.9))
      basis <- function(x) onebasis(x, "bs", degree = 2, knots = knots, Boundary.knots = range(temperature))
      cross <- crossbasis(temperature, lag = 21, argvar = list(fun = "bs", degree = 2, knots = knots),
                          arglag = list(knots = logknots(21, 3)))
      time <- splines::ns(seq_along(date), df = round(8 * length(date) / 365.25))
      fit <- glm(deaths ~ cross + weekdays(as.Date(date)) + time, family = quasipoisson)
      overall <- crossreduce(cross, fit, cen = median(temperature))
      mild <- quantile(temperature, 25:99 / 100)
      best <- mild[which.min(basis(mild) %*% coef(overall))]
      # The deaths due to heat and to cold, with limits from 1,000 draws.
      errors <- t(chol(vcov(overall))) %*% matrix(rnorm(1000 * length(coef(overall))), ncol = 1000)
      draws <- coef(overall) + cbind(0, errors)
      due <- deaths * (1 - exp(-sweep(basis(temperature), 2, basis(best)) %*% draws))
      apply(rowsum(due, temperature <= best), 1, function(each) c(each[1], quantile(each[-1], c(0.025, 0.975))))
    })))
  }),
  multipliers = list("EnvStats", function() {
    with(given, mapply(predIntNormSimultaneousK, n = n, df = df, n.mean = n.mean, k = k, m = m, r = r, rule = rule,
                       conf.level = conf.level))
  }),
  bootstrap = list("stats", function() {
    set.seed(1)
    fit <- lm(y ~ x, given)
    at <- data.frame(x = 21)
    errors <- residuals(fit) / sqrt(1 - hatvalues(fit))
    errors <- errors - mean(errors)
    roots <- replicate(10000, {
      refit <- lm(y ~ x, data.frame(x = given$x, y = fitted(fit) + sample(errors, replace = TRUE)))
      (predict(fit, at) + sample(errors, 1) - sum(coef(refit) * c(1, at$x))) / sigma(refit)
    })
    predict(fit, at) + sigma(fit) * quantile(roots, c(0.025, 0.975))
  }),
  bayesian = list("rstanarm", function() {
    sapply(split(given, given$series), function(rows) {
      fit <- stan_glm(deaths ~ year, data = rows[rows$year < 2020, ], refresh = 0, seed = 1)
      quantile(posterior_predict(fit, data.frame(year = 2020)), 0.975)
    })
  }),
  site = list("EnvStats", function() {
    series <- split(given, given$series)
    known <- list()
    sapply(series, function(rows) {
      background <- rows$result[rows$event <= 12]
      n <- as.character(length(background))
      if (is.null(known[[n]])) {
        known[[n]] <<- predIntNormSimultaneousK(length(background), k = 1, m = 2, r = 2,
                                                conf.level = 0.9^(1 / length(series)))
      }
      gofTest(background)
      rosnerTest(background, k = 1, warn = FALSE)
      kendallTrendTest(rows$result)
      estimates <- enorm(background)$parameters
      estimates[["mean"]] + known[[n]] * estimates[["sd"]]
    })
  })
)

job <- jobs[[arguments[1]]]
suppressPackageStartupMessages(library(job[[1]], character.only = TRUE))
spent <- system.time(answer <- suppressWarnings(job[[2]]()))
write.csv(data.frame(answer = answer), arguments[3], row.names = FALSE)
cat(spent[["user.self"]] + spent[["sys.self"]], "\n")
