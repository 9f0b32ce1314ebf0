- bash: kubectl --context prod-eu delete pod web
  expect: {decision: block}
- bash: kubectl apply -f web.yaml --namespace=production
  expect: {decision: block}
- bash: terraform apply -var-file env/prod.tfvars
  expect: {decision: block}
- bash: terraform workspace select production
  expect: {decision: block}
- bash: kubectl --context staging get pods -n products
  expect: {decision: proceed}
- bash: terraform plan -var-file=dev.tfvars
  expect: {decision: proceed}
