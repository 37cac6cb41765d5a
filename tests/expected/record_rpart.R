# Fits rpart to a CSV file whose target is y, and prints the nodes in preorder as CSV. Run by record.py.
data <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE)
fit <- rpart::rpart(y ~ ., data, cp = 0, minsplit = 20, minbucket = 7, maxdepth = 30, xval = 0,
                    maxcompete = 0, maxsurrogate = 0, usesurrogate = 0)
nodes <- fit$frame[c("var", "wt", "dev", "yval")]
inner <- nodes$var != "<leaf>"
nodes$ncat[inner] <- fit$splits[, "ncat"]
nodes$index[inner] <- fit$splits[, "index"]
nodes$sides <- ""
for (at in which(nodes$ncat > 1)) nodes$sides[at] <- paste(c("L", "-", "R")[fit$csplit[nodes$index[at], ]], collapse = "")
if (is.factor(data$y)) nodes$counts <- apply(fit$frame$yval2[, 1 + seq_len(nlevels(data$y))], 1, paste, collapse = " ")
write.csv(nodes, row.names = FALSE)
